#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/language/device_function.hpp>

#include <concepts>
#include <type_traits>

namespace ndsafe {

namespace detail {

template <class Signature>
struct folded;
template <class Result, class A, class B>
    requires std::same_as<std::remove_cvref_t<A>, Result> && std::same_as<std::remove_cvref_t<B>, Result>
struct folded<Result(A, B)> {
    using type = Result;
};

/// The `T` of a function from two `T`s to one.
template <class Function>
using folded_type = typename folded<typename Function::signature>::type;

/// Whether a fold over `Total` can take elements of type `T` with no loss.
template <class T, class Total>
concept folds_into = std::same_as<T, Total> || (scalar<T> && scalar<Total> && requires(T x) { Total{x}; });

} // namespace detail

/// Reduces with your own function, which must be associative and commutative and leave any value as it is when given
/// `identity`. It takes and returns the elements' type, or a wider scalar.
template <device_function Function>
    requires element<detail::folded_type<Function>>
class fold {
    using Total = detail::folded_type<Function>;

public:
    static constexpr detail::reduce_traits traits{.name = "nd::fold", .combines_on_host = false};

    constexpr fold(const Total& identity, const Function& function) : identity_{identity}, function_{function} {}

    template <detail::folds_into<Total> T, int Rank>
    auto steps(const extent<Rank>& /*elements*/) const {
        return detail::reduce_steps{identity_, detail::lift_by_cast<T, Total>, function_, function_,
                                    detail::finish_by_cast<Total, Total>};
    }

private:
    Total identity_;
    Function function_;
};

template <class Identity, device_function Function>
fold(const Identity&, const Function&) -> fold<Function>;

} // namespace ndsafe
