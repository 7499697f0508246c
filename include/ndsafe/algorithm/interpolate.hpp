#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/direct_resize.hpp>
#include <ndsafe/algorithm/interpolation/fused_resize.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/algorithm/interpolation/options.hpp>
#include <ndsafe/core/entry.hpp>

#include <algorithm>
#include <utility>

namespace ndsafe {

namespace detail {

NDSAFE_DETAIL_ENTRY resize_request checked_resize(const operand& source, const shape_t& extent,
                                                  const interpolation& method, const blend_options& options) {
    const auto refusal = [&](const std::string& reason) {
        return text("nd::interpolate cannot resize ", extent_text(source), " to ", join(extent, source.rank, "x"), ": ",
                    reason);
    };
    if (source.shape.size() == 0 && !extent.empty())
        throw argument_error{refusal("the source has no element to take a value from")};
    if (options.aligns_corners && method.covers != footprint::fixed)
        throw argument_error{
            refusal(text("nd::align_corners goes with nd::linear and nd::cubic, not with nd::", method.name))};
    for (int axis = 0; axis < max_rank; ++axis)
        if (std::max(source.shape.extent[axis], extent[axis]) > max_interpolated_size)
            throw limit_error{refusal("no axis may be longer than 2^56")};
    int changed = 0;
    for (int axis = 0; axis < source.rank; ++axis)
        changed += source.shape.extent[axis] != extent[axis] ? 1 : 0;
    if (changed > grid_rank)
        throw argument_error{
            refusal(text(changed, " axes change, and one resize changes at most 3; take two in turn"))};
    if (method.covers != footprint::nearest) check_blendable(*source.of);
    const bool weighs_alpha = options.weighs_alpha && method.covers != footprint::nearest;
    return {source.shape.extent, extent, method, options.aligns_corners, {weighs_alpha, weighs_alpha}};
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
    parts[0].faster =
        share(new shortcut{fused_taps(request, source[0].rank), evaluated, write, fused_cost(*source[0].of, request)});
    return parts;
}

NDSAFE_DETAIL_ENTRY void resize_into(const queue& q, operands source, const operand& destination,
                                     const interpolation& method, const blend_options& options) {
    const resize_request request = checked_resize(source[0], destination.shape.extent, method, options);
    if (!is_host_view(destination)) return resize_directly(q, source, destination, request);
    const operand result = temporary_like(q, destination);
    resize_directly(q, source, result, request);
    copy_to_host(q, result, destination);
}

} // namespace detail

/// `source` resized to `sizes`. Each lane or member is blended apart; integers round to nearest and saturate.
/// At most three axes change, and the others are a batch.
/// `nd::align_corners` and `nd::alpha_weighted` may follow the method.
template <expression_like Source, class... Options>
    requires detail::interpolate_options<Options...>
detail::expression_type<Source> interpolate(Source&& source, const extent<detail::rank_of<Source>>& sizes,
                                            const interpolation& method = linear, Options... /*options*/) {
    const auto input = detail::as_expression(std::forward<Source>(source));
    const auto request = detail::checked_resize(input.parts()[0], sizes.axes(), method,
                                                detail::checked_options<detail::element_of<Source>, Options...>());
    return detail::expression_type<Source>{detail::lazy_resize(input.parts(), request)};
}

/// Resizes `source` to fill `destination`.
template <expression_like Source, viewable Destination, class... Options>
    requires detail::interpolate_options<Options...>
void interpolate(const queue& q, Source&& source, Destination&& destination, const interpolation& method = linear,
                 Options... /*options*/) {
    if constexpr (detail::destination_check<detail::element_of<Source>, detail::rank_of<Source>, Destination>::value) {
        const auto input = detail::as_expression(source);
        detail::resize_into(q, input.parts(), detail::operand_of(view_of(destination)), method,
                            detail::checked_options<detail::element_of<Source>, Options...>());
    }
}

} // namespace ndsafe
