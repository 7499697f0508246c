#pragma once

#include <ndsafe/algorithm/border.hpp>
#include <ndsafe/algorithm/broadcast.hpp>
#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/coordinates.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/algorithm/interpolation/options.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/launch/shortcut.hpp>

#include <cmath>
#include <string>
#include <utility>

namespace ndsafe {

namespace detail {

/// A border, or else a value to fill with.
struct outside_rule {
    border kind = border::clamp;
    operands filler{};

    bool fills() const { return !filler.empty(); }
};

/// Whether positions fit 32 bits: if the source does, and all that are far beyond it give the same.
inline bool has_short_positions(const operand& source, const outside_rule& outside) {
    return outside.kind == border::clamp && is_short(source.shape.extent);
}

/// Defines `p_$a` as the coordinate `at`, within the range of an index. A NaN goes far before the source, where
/// clamping finds element 0 and filling the filler, or else to 0.
inline std::string tame_text(const std::string& at, const outside_rule& outside, bool is_short) {
    const char* const far = is_short ? "0x1p30f" : "0x1p62f";
    const std::string number = outside.kind == border::clamp ? at : text("std::isnan(", at, ") ? 0 : ", at);
    return text("const Coordinate p_$a = std::fmin(std::fmax(", number, ", -", far, "), ", far, ");\n");
}

/// Defines `fold`, which takes an index to the element that it stands for.
inline std::string fold_text(border kind) {
    if (kind == border::clamp) return "";
    return fill(R"(
const auto fold = [](nd::index_t k, nd::index_t n) -> nd::index_t {
    if (k >= 0 && k < n) return k;
    $fold
};)",
                {{"fold", kind == border::wrap
                              ? "return k < 0 ? n - 1 - (-1 - k) % n : k % n;"
                              : "const auto m = (k < 0 ? -1 - k : k) % (2 * n); return m < n ? m : 2 * n - 1 - m;"}});
}

inline std::string sample_text(const operand& source, const type& coordinate, const interpolation& method,
                               const outside_rule& outside, bool weighs_alpha) {
    const int rank = lanes_in(coordinate), radius = method.weight.radius;
    const blended_axes axes = blended_axes::first(rank, source.rank);
    const bool is_short = has_short_positions(source, outside);
    // At least as wide as the sums, because the fraction of a small negative number has more bits than the number.
    const bool is_double = (coordinate.is_scalar() ? coordinate : *coordinate.element).size == 8;
    const std::string prepare =
        text("using Coordinate = ", is_double ? "double" : "Real", ";\n", positions_text(axes, is_short),
             "\nconst auto at = coordinates[i];\n", fold_text(outside.kind));
    const std::string locate = text(tame_text(rank == 1                              ? "at"
                                              : coordinate.kind == type_kind::vector ? "at.$a"
                                                                                     : "at[$n]",
                                              outside, is_short),
                                    R"(
const Coordinate floor_$a = std::floor(p_$a), fraction_$a = p_$a - floor_$a;
const auto whole_$a = static_cast<Index>(floor_$a);)");
    const auto placed = [&](const std::string& position) {
        if (outside.fills()) return position;
        return clamped_text(outside.kind == border::clamp ? position : text("fold(", position, ", last_$a + 1)"));
    };
    const std::string fetch =
        outside.fills() ? text("source.value_or(filler, ", tap_position_text(axes), ")") : inside_text(axes);
    if (method.covers == footprint::nearest) {
        const std::string nearest = placed("whole_$a + (2 * fraction_$a >= 1 ? 1 : 0)");
        return text("[](nd::index<Rank> i) {\n", prepare,
                    for_each_axis(rank, "\n", text(locate, "\nconst Index $a = ", nearest, ";")), "\nreturn ", fetch,
                    ";\n}");
    }
    const std::string tap = radius == 1 ? "tap_$a" : text("(tap_$a - ", radius - 1, ")");
    return blend_text(*source.of, rank,
                      {.prepare = prepare,
                       .locate = locate,
                       .taps = text(2 * radius),
                       .distance = text("std::fabs(Real(", tap, ") - Real(fraction_$a))"),
                       .position = placed("whole_$a + " + tap),
                       .fetch = fetch,
                       .sums_to_one = radius < 3,
                       .weighs_alpha = weighs_alpha});
}

/// The extent of a sample. Along the axes of a batch it is the source's, to which the coordinates broadcast.
inline domain sampled_domain(const operand& source, const operand& coordinates) {
    domain over{coordinates.rank, coordinates.shape.extent};
    for (int axis = lanes_in(*coordinates.of); axis < source.rank; ++axis) {
        if (over.extent[axis] != 1 && over.extent[axis] != source.shape.extent[axis])
            throw argument_error{text("nd::sample takes axis ", axis, " as a batch, but the source has extent ",
                                      extent_text(source), " and the coordinates ", extent_text(coordinates),
                                      "; along it they need the source's length, or 1")};
        over.extent[axis] = source.shape.extent[axis];
    }
    check_sizes(over.extent, over.rank);
    return over;
}

inline operands sampled(const operands& source, const operands& coordinates, const interpolation& method,
                        const outside_rule& outside, const blend_options& options) {
    if (is_half(*coordinates[0].of))
        return sampled(source, converted(type_of<float>, coordinates), method, outside, options);
    if (const domain over = sampled_domain(source[0], coordinates[0]); over != domain_of(coordinates))
        return sampled(source, broadcast(over, coordinates), method, outside, options);
    if (outside.kind > border::wrap)
        throw argument_error{text(static_cast<int>(outside.kind), " is not an nd::border; use clamp, mirror or wrap")};
    if (source[0].shape.size() == 0 && coordinates[0].shape.size() > 0 && !outside.fills())
        throw argument_error{text("nd::sample finds no element in a source of extent ", extent_text(source[0]),
                                  "; use nd::fill_with if the source can be empty")};
    const type& element = *source[0].of;
    const bool blends = method.covers != footprint::nearest;
    if (blends) check_blendable(element);
    const type& real = blends ? real_for(element) : type_of<float>;
    const operands filter = blends ? filter_parts(method, real) : operands{}, blank = blank_parts(element);
    lean_vector<capture> captures{{"source", source}, {"coordinates", coordinates}};
    if (outside.fills()) captures.push_back({"filler", outside.filler});
    if (blends) {
        captures.push_back({"filter", filter});
        captures.push_back({"blank", blank});
    }
    const auto write = [&] {
        return sample_text(source[0], *coordinates[0].of, method, outside, options.weighs_alpha);
    };
    const int variant = (blends ? method.weight.radius : 0) * 4 +
                        (outside.fills() ? 3 : static_cast<int>(outside.kind)) +
                        (has_short_positions(source[0], outside) ? 16 : 0) + (blends && options.weighs_alpha ? 32 : 0);
    operands parts = computed_view({"nd::sample", write, variant}, element, domain_of(coordinates), captures, real);
    if (blends)
        parts[0].faster =
            share(new shortcut{std::pow(2 * method.weight.radius, lanes_in(*coordinates[0].of)), evaluated});
    return parts;
}

template <class Source, class Coordinates>
using sample_expression = expression<element_of<Source>, rank_of<Coordinates>>;

template <class Source, class Coordinates>
sample_expression<Source, Coordinates> checked_sample(Source&& source, Coordinates&& coordinates,
                                                      const interpolation& method, const outside_rule& outside,
                                                      const blend_options& options) {
    constexpr int lanes = lanes_in(type_of<element_of<Coordinates>>), rank = rank_of<Source>;
    constexpr bool has_batch = rank > grid_rank && rank_of<Coordinates> == rank && lanes <= grid_rank;
    static_cast<void>(
        check<decltype(coordinates_problem < element_of<Coordinates>, has_batch ? lanes : rank > ())>::value);
    return sample_expression<Source, Coordinates>{sampled(as_expression(std::forward<Source>(source)).parts(),
                                                          as_expression(std::forward<Coordinates>(coordinates)).parts(),
                                                          method, outside, options)};
}

} // namespace detail

/// The value of `source` at each of `coordinates`, where element k lies at k. They are floating, or a vector or a
/// `std::array` with one for each axis. A coordinate that is NaN counts as 0, and one beyond 2^62 as 2^62.
/// Above rank 3, coordinates of the source's rank may have just one to three lanes; the later axes are then a batch.
/// `nd::alpha_weighted` may follow the method or the border.
template <expression_like Source, expression_like Coordinates, class... Options>
    requires detail::sample_options<Options...>
detail::sample_expression<Source, Coordinates> sample(Source&& source, Coordinates&& coordinates,
                                                      const interpolation& method = linear,
                                                      border outside = border::clamp, Options... /*options*/) {
    return detail::checked_sample(std::forward<Source>(source), std::forward<Coordinates>(coordinates), method,
                                  {outside}, detail::checked_options<detail::element_of<Source>, Options...>());
}

template <expression_like Source, expression_like Coordinates>
detail::sample_expression<Source, Coordinates> sample(Source&& source, Coordinates&& coordinates,
                                                      const interpolation& method, alpha_weighted_t /*option*/) {
    return detail::checked_sample(std::forward<Source>(source), std::forward<Coordinates>(coordinates), method,
                                  {border::clamp},
                                  detail::checked_options<detail::element_of<Source>, alpha_weighted_t>());
}

/// The same, as if every element outside `source` were one value, which a NaN coordinate gives too.
template <expression_like Source, expression_like Coordinates, detail::fills<detail::element_of<Source>> Value,
          class... Options>
    requires detail::sample_options<Options...>
detail::sample_expression<Source, Coordinates> sample(Source&& source, Coordinates&& coordinates,
                                                      const interpolation& method, const fill_with<Value>& filler,
                                                      Options... /*options*/) {
    return detail::checked_sample(std::forward<Source>(source), std::forward<Coordinates>(coordinates), method,
                                  {.filler = detail::fill_parts<detail::element_of<Source>>(filler)},
                                  detail::checked_options<detail::element_of<Source>, Options...>());
}

} // namespace ndsafe
