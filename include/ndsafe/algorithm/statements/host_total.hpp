#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/language/exact_sum.hpp>
#include <ndsafe/language/reducer.hpp>

#include <cstdint>
#include <vector>

namespace ndsafe::detail {

/// What a reducer has been given by a kernel on the host. Values are combined in a balanced tree, which keeps a sum
/// accurate at any length.
template <class T, class Steps>
class host_total {
public:
    explicit host_total(const Steps& steps) : steps_{steps} {}

    /// It lasts as long as this does.
    reducer<T> as_parameter() {
        return {this, [](void* self, const T& value) { static_cast<host_total*>(self)->add(value); }};
    }

    /// Throws `bounds_error` if it does not fit. `name` is the operation's.
    auto result(const char* name) const {
        accumulator total = steps_.identity;
        for (const accumulator& each : subtrees_)
            total = steps_.combine(total, each);
        if constexpr (has_check<Steps>)
            if (!steps_.fits(total)) refuse_total(name, "the total", type_of<decltype(steps_.finish(total))>);
        return steps_.finish(total);
    }

private:
    using accumulator = typename Steps::accumulator;

    void add(const T& value) {
        auto total = static_cast<accumulator>(steps_.lift(value, 0));
        for (std::uint64_t carries = count_++; carries % 2 == 1; carries /= 2) {
            total = steps_.combine(subtrees_.back(), total);
            subtrees_.pop_back();
        }
        subtrees_.push_back(total);
    }

    Steps steps_;
    std::vector<accumulator> subtrees_; // one for each bit that is set in the count
    std::uint64_t count_ = 0;
};

} // namespace ndsafe::detail
