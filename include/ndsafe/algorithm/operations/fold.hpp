#pragma once

#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/core/struct.hpp>
#include <ndsafe/language/device_function.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>

#include <complex>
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
concept folds_into = std::same_as<T, Total> || (number<T> && scalar<Total> && requires(widened<T> x) { Total{x}; }) ||
                     (complex_number<T> && std::same_as<Total, std::complex<double>>);

/// The fold of some elements, or of none. The flag serves as an identity, so the function needs none of its own.
template <class T>
struct partial_fold {
    T value;
    bool has_value;
};

template <class T>
NDSAFE_STRUCT(partial_fold<T>, value, has_value)

/// `finish` combines a fold's first value with the total. A serial loop starts from it instead, and so has these two in
/// place of `identity` and `finish`.
template <class Steps, class Closing>
struct fold_steps : Steps {
    typename Steps::accumulator opening;
    Closing closing;
};

} // namespace detail

/// Reduces with your own function, which takes and returns the elements' type, or a wider number. The result is that of
/// `total = function(total, element)` from `first` on, x fastest. It is fastest if the function is associative and
/// commutative. Unless it is as plain as `a | b`, a trial on some of the elements decides whether it is, so a call that
/// leaves its result on the device may wait too.
template <device_function Function>
    requires element<detail::folded_type<Function>>
class fold {
    using Total = detail::folded_type<Function>;

public:
    static constexpr detail::reduce_traits traits{.name = "nd::fold", .combines_on_host = false};

    constexpr fold(const Total& first, const Function& function) : first_{first}, function_{function} {}

    /// Throws `argument_error` if `first` does not fit the function's type.
    template <detail::number First>
        requires detail::number<Total>
    constexpr fold(First first, const Function& function) : first_{}, function_{function} {
        if (!detail::fits_in<Total>(first))
            throw argument_error{detail::text("the first value of nd::fold, ", detail::value_text(first),
                                              ", does not fit its function's ",
                                              detail::name_of(detail::type_of<Total>))};
        first_ = static_cast<Total>(first);
    }

    template <detail::folds_into<Total> T, int Rank>
    auto steps(const extent<Rank>& /*elements*/) const {
        using Partial = detail::partial_fold<Total>;
        const auto& widen = detail::lift_by_cast<T, Total>;
        const Function& function = function_;
        const Total& first = first_;
        const auto combine = NDSAFE_CLOSURE((function), (Partial a, Partial b)->Partial {
            if (a.has_value && b.has_value) return Partial{function(a.value, b.value), true};
            return a.has_value ? a : b;
        });
        const detail::reduce_steps parallel{Partial{first, false},
                                            NDSAFE_CLOSURE((widen),
                                                           (T x, ndsafe::index_t number)->Partial {
                                                               return Partial{widen(x, number), true};
                                                           }),
                                            combine, combine, NDSAFE_CLOSURE((function, first), (Partial total)->Total {
                                                if (total.has_value) return function(first, total.value);
                                                return first;
                                            })};
        auto closing = NDSAFE_LAMBDA([](Partial total) -> Total { return total.value; });
        return detail::fold_steps<std::remove_const_t<decltype(parallel)>, decltype(closing)>{
            parallel, Partial{first, true}, closing};
    }

private:
    Total first_;
    Function function_;
};

template <class First, device_function Function>
fold(const First&, const Function&) -> fold<Function>;

} // namespace ndsafe
