#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/interpolation/direct_resize.hpp>
#include <ndsafe/algorithm/interpolation/fused_resize.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>

#include <algorithm>
#include <concepts>
#include <utility>

namespace ndsafe {

namespace detail {

inline void check_resize(const operand& source, const resize_request& request) {
    const auto refusal = [&](const std::string& reason) {
        return text("nd::interpolate cannot resize ", extent_text(source), " to ",
                    join(request.extent, source.rank, "x"), ": ", reason);
    };
    if (source.shape.size() == 0 && !request.extent.empty())
        throw argument_error{refusal("the source has no element to take a value from")};
    if (request.aligns_corners && request.method.covers != footprint::fixed)
        throw argument_error{
            refusal(text("nd::align_corners goes with nd::linear and nd::cubic, not with nd::", request.method.name))};
    for (int axis = 0; axis < 3; ++axis)
        if (std::max(source.shape.extent[axis], request.extent[axis]) > max_interpolated_size)
            throw limit_error{refusal("no axis may be longer than 2^56")};
}

template <class T, int Rank>
expression<T, Rank> resized(const expression<T, Rank>& source, const resize_request& request) {
    check_resize(source.parts()[0], request);
    return expression<T, Rank>{fused_resize(source.parts(), request),
                               direct_resize{source.parts(), source.faster(), request}};
}

template <class... Options>
concept corner_option = sizeof...(Options) <= 1 && (std::same_as<Options, align_corners_t> && ...);

} // namespace detail

/// `source` resized to `sizes`. Each lane or member is blended apart; integers round to nearest and saturate.
/// `nd::align_corners` may follow the method.
template <expression_like Source, class... Corners>
    requires detail::corner_option<Corners...>
detail::expression_type<Source> interpolate(Source&& source, const extent<detail::rank_of<Source>>& sizes,
                                            const interpolation& method = linear, Corners... /*option*/) {
    return detail::resized(detail::as_expression(std::forward<Source>(source)),
                           {sizes.axes(), method, sizeof...(Corners) == 1});
}

/// Resizes `source` to fill `destination`.
template <expression_like Source, viewable Destination, class... Corners>
    requires detail::corner_option<Corners...>
void interpolate(const queue& q, Source&& source, Destination&& destination, const interpolation& method = linear,
                 Corners... option) {
    if constexpr (detail::destination_check<detail::element_of<Source>, detail::rank_of<Source>, Destination>::value)
        ndsafe::copy(q, ndsafe::interpolate(source, view_of(destination).extent(), method, option...), destination);
}

} // namespace ndsafe
