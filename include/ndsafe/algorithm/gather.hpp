#pragma once

#include <ndsafe/algorithm/border.hpp>
#include <ndsafe/algorithm/coordinates.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/core/entry.hpp>

#include <utility>

namespace ndsafe {

namespace detail {

NDSAFE_DETAIL_ENTRY operands gathered(const operands& source, const operands& indices) {
    const auto lookup = [&] {
        return text("[](nd::index<Rank> i) { const auto at = indices[i]; return source(",
                    coordinates_text("at", *indices[0].of), "); }");
    };
    return computed_view({"nd::gather", lookup}, *source[0].of, domain_of(indices),
                         {{"source", source}, {"indices", indices}});
}

NDSAFE_DETAIL_ENTRY operands gathered(const operands& source, const operands& indices, const operands& filler) {
    const auto lookup = [&] {
        return text("[](nd::index<Rank> i) { const auto at = indices[i]; return source.value_or(filler, ",
                    coordinates_text("at", *indices[0].of), "); }");
    };
    return computed_view({"nd::gather", lookup}, *source[0].of, domain_of(indices),
                         {{"source", source}, {"indices", indices}, {"filler", filler}});
}

template <class Source, class Indices>
using gather_expression = expression<element_of<Source>, rank_of<Indices>>;

template <class Source, class Indices, class... Filler>
gather_expression<Source, Indices> checked_gather(Source&& source, Indices&& indices, const Filler&... filler) {
    static_cast<void>(check<decltype(indices_problem<element_of<Indices>, rank_of<Source>>())>::value);
    return gather_expression<Source, Indices>{
        gathered(parts_of(std::forward<Source>(source)), parts_of(std::forward<Indices>(indices)), filler...)};
}

} // namespace detail

/// `source[indices[i]]` at each index i of `indices`. They are integers, or a vector or a `std::array` with one for
/// each axis. One that is outside `source` is a `bounds_error` when the expression runs.
template <expression_like Source, expression_like Indices>
detail::gather_expression<Source, Indices> gather(Source&& source, Indices&& indices) {
    return detail::checked_gather(std::forward<Source>(source), std::forward<Indices>(indices));
}

/// The same, with a value for the indices that are outside `source`.
template <expression_like Source, expression_like Indices, detail::fills<detail::element_of<Source>> Value>
detail::gather_expression<Source, Indices> gather(Source&& source, Indices&& indices, const fill_with<Value>& filler) {
    return detail::checked_gather(std::forward<Source>(source), std::forward<Indices>(indices),
                                  detail::fill_parts<detail::element_of<Source>>(filler));
}

/// Copies the lazy form to `destination`.
template <expression_like Source, expression_like Indices, viewable Destination>
void gather(const queue& q, Source&& source, Indices&& indices, Destination&& destination) {
    ndsafe::copy(q, ndsafe::gather(source, indices), destination);
}

template <expression_like Source, expression_like Indices, viewable Destination,
          detail::fills<detail::element_of<Source>> Value>
void gather(const queue& q, Source&& source, Indices&& indices, Destination&& destination,
            const fill_with<Value>& filler) {
    ndsafe::copy(q, ndsafe::gather(source, indices, filler), destination);
}

} // namespace ndsafe
