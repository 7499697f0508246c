#pragma once

#include <fuzz/leading_module.hpp>
#include <support/device.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

// Compares the host's choice among overloads with the device's. The front end may refuse any call, so it reads the
// module and the calls at run time, where a refusal is not a compile error.

/// Notes the call and its result, if it is valid C++.
#define TRY_CALL(made, ...)                                                                                            \
    if constexpr (requires { __VA_ARGS__; }) made.push_back({#__VA_ARGS__, random_kernels::as_number(__VA_ARGS__)});

namespace random_kernels {

namespace nd = ndsafe;

struct outcome {
    const char* call;
    std::int64_t result;
};

using outcomes = std::vector<outcome>;

/// Only a function from outside the module gives anything but an integer.
template <class Result>
std::int64_t as_number([[maybe_unused]] const Result& result) {
    if constexpr (std::is_integral_v<Result>)
        return static_cast<std::int64_t>(result);
    else
        return std::numeric_limits<std::int64_t>::min();
}

/// A kernel like an `nd::lambda`, whose text may use a module. Throws `source_error` if the text is refused.
class kernel_with_module {
public:
    using signature = void(nd::item<2>, nd::out<std::int64_t>, nd::inout<int>, nd::in<int>, int);

    kernel_with_module(const fuzz::leading_module& module, const std::string& body)
        : definition_{
              new nd::detail::definition{"[](nd::item<2> i, nd::out<std::int64_t> results, nd::inout<int> both, "
                                         "nd::in<int> source, int n) {" +
                                             body + "}",
                                         "the calls",
                                         nd::detail::type_of<signature>,
                                         {},
                                         {},
                                         module.modules()}} {}

    const std::shared_ptr<const nd::detail::definition>& definition() const { return definition_; }
    const std::tuple<>& captures() const { return captures_; }

private:
    std::shared_ptr<const nd::detail::definition> definition_;
    std::tuple<> captures_;
};

inline std::string statement_for(const outcome& made, std::size_t position) {
    return nd::detail::text("results.exclusive(", position, ") = ", made.call, ";\n");
}

inline bool is_accepted(const fuzz::leading_module& module, const std::string& body) try {
    const kernel_with_module kernel{module, body};
    return true;
} catch (const nd::source_error&) {
    return false;
}

/// Each call that both the host and the front end accept must have the host's result on the device.
inline void compare_calls(const char* module_text, const std::string& variables,
                          outcomes (*calls)(nd::item<2>, nd::inout<int>, nd::in<int>, int)) {
    INFO(std::string{module_text});
    fuzz::leading_module module{module_text};
    module.check();

    constexpr int n = 3;
    std::vector<int> elements{5, 6};
    const auto layout = nd::detail::layout::dense(nd::extent{2}.axes());
    const outcomes valid = calls({{0, 0}, {}, {1, 1}}, {elements.data(), layout, 1}, {elements.data(), layout, 2}, n);

    outcomes accepted;
    std::string body = variables;
    for (const outcome& next : valid) {
        if (!is_accepted(module, variables + statement_for(next, 0))) continue;
        body += statement_for(next, accepted.size());
        accepted.push_back(next);
    }
    REQUIRE(accepted.size() > valid.size() / 4);

    const nd::queue& q = support::queue();
    nd::array<std::int64_t> results(q, nd::extent{static_cast<nd::index_t>(accepted.size())});
    nd::array<int> both(q, elements), source(q, elements);
    nd::launch(q, nd::nd_range<2>{{1, 1}}, kernel_with_module{module, body}, results, both, source, n);
    const std::vector<std::int64_t> on_device = results.to_vector();
    for (std::size_t k = 0; k < accepted.size(); ++k)
        CHECK_MESSAGE(on_device[k] == accepted[k].result, std::string{accepted[k].call});
}

} // namespace random_kernels
