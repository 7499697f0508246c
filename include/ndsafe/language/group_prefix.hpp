#pragma once

#include <ndsafe/language/combine.hpp>
#include <ndsafe/language/exact_sum.hpp>

#include <concepts>
#include <string_view>
#include <utility>

// What a group's scans compute on the host.

namespace ndsafe::detail {

/// One of the operations of `nd::reduce`. The front end says which of them a scan takes.
template <class Operation>
concept named_operation = requires { std::string_view{Operation::traits.name}; };

template <class Operation, class T>
concept group_operation = named_operation<Operation> || std::invocable<Operation&, T, T>;

/// Stands for `nd::sum` where a scan is given no operation.
struct default_group_sum {
    static constexpr struct {
        const char* name;
    } traits{"nd::sum"};
};

template <class Operation>
constexpr bool is_operation_named(std::string_view name) {
    if constexpr (named_operation<Operation>) return name == Operation::traits.name;
    return false;
}

/// The combination of the elements so far, in their order.
template <class T, class Operation>
class group_prefix {
public:
    constexpr group_prefix(const T& first, Operation combine) : total_{first}, combine_{std::move(combine)} {}

    constexpr const T& value() const { return total_; }

    constexpr void add(T next) {
        if constexpr (is_operation_named<Operation>("nd::minimum"))
            total_ = minimum_of(total_, next);
        else if constexpr (is_operation_named<Operation>("nd::maximum"))
            total_ = maximum_of(total_, next);
        else if constexpr (is_operation_named<Operation>("nd::product"))
            total_ = product_of(total_, next);
        else if constexpr (is_operation_named<Operation>("nd::sum"))
            total_ = checked_sum(next);
        else
            total_ = static_cast<T>(combine_(T(total_), std::move(next)));
    }

private:
    constexpr T checked_sum(const T& next) const {
        exact_sum<T> sum{total_};
        sum.add(next);
        return sum.value("a sum of g.scan");
    }

    T total_;
    Operation combine_;
};

} // namespace ndsafe::detail
