#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>

#include <type_traits>

namespace ndsafe {

namespace refused {

template <class Source, class Destination>
struct element_types_differ_so_use_nd_cast;
template <class Source, class Destination>
struct ranks_differ_so_reshape_one_side;
template <class Destination>
struct destination_is_const;

} // namespace refused

namespace detail {

/// What is wrong with writing elements of type `T` along `Rank` axes to a `Destination`.
template <class T, int Rank, viewable Destination>
constexpr auto destination_problem() {
    using target = view_type<Destination>;
    if constexpr (std::is_const_v<typename target::element_type>)
        return problem<refused::destination_is_const<std::remove_reference_t<Destination>>>;
    else if constexpr (!same_type(type_of<T>, type_of<typename target::value_type>))
        return problem<refused::element_types_differ_so_use_nd_cast<T, typename target::value_type>>;
    else if constexpr (Rank != target::rank)
        return problem<
            refused::ranks_differ_so_reshape_one_side<refused::given<Rank>, refused::expected<target::rank>>>;
    else
        return problem<>;
}

template <class T, int Rank, viewable Destination>
using destination_check = check<decltype(destination_problem<T, Rank, Destination>())>;

/// What values of type `T` are written as, by an algorithm that converts between floats and halves.
template <class T, viewable Destination, class Stored = typename view_type<Destination>::value_type>
using stored_type = std::conditional_t<stored_as<T, Stored>, Stored, T>;

/// A destination as an operand, which must not be kept beyond the call that was given it.
template <viewable Destination>
operand destination_operand(Destination& destination) {
    if constexpr (array_or_view<Destination>) {
        operand result;
        borrow_view(result, destination);
        return result;
    } else {
        return operand_of(view_of(destination));
    }
}

} // namespace detail

} // namespace ndsafe
