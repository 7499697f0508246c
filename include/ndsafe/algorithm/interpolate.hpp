#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/interpolation/direct_resize.hpp>
#include <ndsafe/algorithm/interpolation/fused_resize.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/core/entry.hpp>

#include <algorithm>
#include <concepts>
#include <utility>

namespace ndsafe {

namespace detail {

NDSAFE_DETAIL_ENTRY resize_request checked_resize(const operand& source, const triple& extent,
                                                  const interpolation& method, bool aligns_corners) {
    const auto refusal = [&](const std::string& reason) {
        return text("nd::interpolate cannot resize ", extent_text(source), " to ", join(extent, source.rank, "x"), ": ",
                    reason);
    };
    if (source.shape.size() == 0 && !extent.empty())
        throw argument_error{refusal("the source has no element to take a value from")};
    if (aligns_corners && method.covers != footprint::fixed)
        throw argument_error{
            refusal(text("nd::align_corners goes with nd::linear and nd::cubic, not with nd::", method.name))};
    for (int axis = 0; axis < 3; ++axis)
        if (std::max(source.shape.extent[axis], extent[axis]) > max_interpolated_size)
            throw limit_error{refusal("no axis may be longer than 2^56")};
    return {source.shape.extent, extent, method, aligns_corners};
}

/// Roughly the multiplications and conversions for one element of the fused form.
inline index_t fused_cost(const type& element, const resize_request& request) {
    const type* const lane = uniform_lane(element);
    if (lane == nullptr || request.most_taps() == 1) return 1;
    const index_t taps = std::min(request.taps.product(), index_t{INT32_MAX});
    return taps * (element.size / lane->size) * (lane->is_integer() ? 2 : 1);
}

NDSAFE_DETAIL_ENTRY operands lazy_resize(const operands& source, const resize_request& request) {
    const auto write = [=](const queue& q, operands& input, const operand& destination) {
        resize_directly(q, input, destination, request);
    };
    operands parts = fused_resize(source, request);
    parts[0].faster = share(new shortcut{fused_taps(request, source[0].rank), evaluated, write, fused_cost(*source[0].of, request)});
    return parts;
}

NDSAFE_DETAIL_ENTRY void resize_into(const queue& q, operands source, const operand& destination,
                                     const interpolation& method, bool aligns_corners) {
    const resize_request request = checked_resize(source[0], destination.shape.extent, method, aligns_corners);
    if (!is_host_view(destination)) return resize_directly(q, source, destination, request);
    const operand result = temporary_like(q, destination);
    resize_directly(q, source, result, request);
    copy_to_host(q, result, destination);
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
    const auto input = detail::as_expression(std::forward<Source>(source));
    const auto request = detail::checked_resize(input.parts()[0], sizes.axes(), method, sizeof...(Corners) == 1);
    return detail::expression_type<Source>{detail::lazy_resize(input.parts(), request)};
}

/// Resizes `source` to fill `destination`.
template <expression_like Source, viewable Destination, class... Corners>
    requires detail::corner_option<Corners...>
void interpolate(const queue& q, Source&& source, Destination&& destination, const interpolation& method = linear,
                 Corners... /*option*/) {
    if constexpr (detail::destination_check<detail::element_of<Source>, detail::rank_of<Source>, Destination>::value) {
        const auto input = detail::as_expression(source);
        detail::resize_into(q, input.parts(), detail::operand_of(view_of(destination)), method,
                            sizeof...(Corners) == 1);
    }
}

} // namespace ndsafe
