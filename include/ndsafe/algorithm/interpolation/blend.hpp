#pragma once

#include <ndsafe/algorithm/coordinates.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/algorithm/position_text.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/complex.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <algorithm>
#include <bit>
#include <string>

// The text of a weighted mean of elements, which `interpolate` and `sample` share.

namespace ndsafe {

/// The most scalars that an element can have if it is to be blended. `nd::nearest` takes any.
inline constexpr index_t max_blended_scalars = 64;

namespace detail {

/// A mean of two enumerators would be a third, or none.
inline void check_blendable(const type& t) {
    if (t.is_enum()) throw argument_error{text("the enum ", t.name, " cannot be blended; use nd::nearest")};
    if (t.kind == type_kind::array) check_blendable(*t.element);
    for (int k = 0; t.kind == type_kind::structure && k < t.count; ++k)
        check_blendable(*t.fields[k].of);
}

/// One scalar or half of an element, and the members and subscripts that lead to it.
struct scalar_part {
    const type* of;
    std::string path;
    std::string assignment; // the statement that makes `$value` this scalar of `result`
};

inline void list_scalars(const type& t, const std::string& path, lean_vector<scalar_part>& found) {
    if (is_number(t)) found.push_back({&t, path, text("result", path, " = $value;")});
    if (is_complex(t)) { // whose parts can be read one by one, but not assigned
        found.push_back(
            {t.fields[0].of, path + ".real()", text("result", path, " = {$value, result", path, ".imag()};")});
        found.push_back(
            {t.fields[1].of, path + ".imag()", text("result", path, " = {result", path, ".real(), $value};")});
    }
    if (found.size() > max_blended_scalars)
        throw limit_error{text("an element of more than ", max_blended_scalars,
                               " scalars cannot be blended; use nd::nearest, or give its lanes an axis of their own")};
    if (is_half(t) || is_complex(t)) return;
    for (int k = 0; k < t.count; ++k) {
        if (t.kind == type_kind::structure)
            list_scalars(*t.fields[k].of, text(path, ".", t.fields[k].name), found);
        else
            list_scalars(*t.element, text(path, "[", k, "]"), found);
    }
}

inline lean_vector<scalar_part> scalars_of(const type& element) {
    lean_vector<scalar_part> found;
    list_scalars(element, "", found);
    return found;
}

/// The type that holds every scalar of `element` exactly, or as nearly as can be: `float` or `double`.
inline const type& real_for(const type& element) {
    if (is_number(element)) return element.size >= (element.is_integer() ? 4 : 8) ? type_of<double> : type_of<float>;
    if (element.kind != type_kind::structure) return real_for(*element.element);
    const auto is_wide = [](const field& member) { return real_for(*member.of).size == 8; };
    return std::any_of(element.fields, element.fields + element.count, is_wide) ? type_of<double> : type_of<float>;
}

inline operands filter_parts(const interpolation& method, const type& real) {
    operands parts;
    method.weight.append(parts, real.size == 8);
    return parts;
}

NDSAFE_DETAIL_COLD_BEGIN

/// How a scalar enters the sums, and how its mean comes back.
struct scalar_texts {
    const char* widen;
    std::string narrow;
};

inline scalar_texts texts_for(const scalar_part& part) {
    const type& scalar = *part.of;
    if (is_floating_number(scalar))
        return {"Real(value$path)", fill(part.assignment, {{"value", "static_cast<$type>($mean)"}})};
    if (scalar.kind == type_kind::boolean) return {"Real(value$path)", "result$path = 2 * $mean >= 1;"};
    if (scalar.size < 8) return {"Real(value$path)", "result$path = nd::saturate_cast<std::$type>(std::rint($mean));"};
    // A double cannot hold these, so it holds their differences from the first tap.
    return {"value$path >= result$path ? Real(std::uint64_t(value$path) - std::uint64_t(result$path))"
            " : -Real(std::uint64_t(result$path) - std::uint64_t(value$path))",
            R"({
    const Real change = std::rint($mean);
    const auto first = std::uint64_t(result$path), size = nd::saturate_cast<std::uint64_t>(std::fabs(change));
    result$path = static_cast<std::$type>(
        change < 0 ? first - std::min(size, first - std::uint64_t(std::numeric_limits<std::$type>::min()))
                   : first + std::min(size, std::uint64_t(std::numeric_limits<std::$type>::max()) - first));
})"};
}

/// The pieces in which one mean differs from another. In those marked *, `$a` is an axis's name and `$n` its number.
struct blend_texts {
    std::string prepare;         // statements before the loops, with `positions_text`
    std::string locate;          // * more of them
    std::string taps;            // * how many times `tap_$a` counts
    std::string distance;        // * of that tap from the centre, as the filter takes it
    std::string position;        // * of that tap, as `fetch` takes it
    std::string is_left_out{};   // * whether that tap counts for nothing, if any can
    std::string fetch;           // the element at x, y and z
    bool is_compensated = false; // or else `taps` is a constant
    bool sums_to_one = false;    // the weights do, so that the mean needs no division
    bool weighs_alpha = false;   // each tap also counts by its last scalar
};

/// The longest axis along which positions are worked out in 32 bits, which a GPU does in a third of the instructions.
inline constexpr index_t max_short_size = index_t{1} << 27;

inline bool is_short(const shape_t& extent) {
    return *std::max_element(extent.values, extent.values + max_rank) <= max_short_size;
}

/// The position in `source`, which has elements, that is nearest to `position`. Both texts are marked *.
inline std::string clamped_text(const std::string& position) {
    return text("std::min<Index>(std::max<Index>(", position, ", 0), last_$a)");
}

/// The axes of a source that a mean is taken along, which the texts call x, y and so on. Its others are a batch, along
/// which the source is read at the index `i`.
struct blended_axes {
    int rank;     // of the source
    unsigned set; // with a bit for each axis

    static blended_axes first(int count, int rank) { return {rank, (1U << count) - 1}; }

    bool has(int axis) const { return (set >> axis & 1U) != 0; }
    int count() const { return std::popcount(set); }
    /// What the texts call an axis that it has.
    const char* name(int axis) const { return axis_names[std::popcount(set & ((1U << axis) - 1))]; }
};

/// Defines `Index` as the type of positions, and the last position in `source` along each axis.
inline std::string positions_text(const blended_axes& axes, bool is_short) {
    std::string lines = text("using Index = ", is_short ? "int" : "nd::index_t", ";");
    for (int axis = 0; axis < axes.rank; ++axis)
        if (axes.has(axis))
            lines += text("\nconst Index last_", axes.name(axis), " = Index(source.extent(", axis, ") - 1);");
    return lines;
}

/// Where a tap lies in `source`, as a list of arguments.
inline std::string tap_position_text(const blended_axes& axes) {
    std::string list;
    for (int axis = 0; axis < axes.rank; ++axis)
        list += text(axis == 0 ? "" : ", ", axes.has(axis) ? axes.name(axis) : coordinate_of("i", axis));
    return list;
}

/// The element at x, y and z, which `clamped_text` gave.
inline std::string inside_text(const blended_axes& axes) {
    return text("source.unchecked(", tap_position_text(axes), ")");
}

/// What a tap adds to each sum, before its weight. There is a sum for each scalar, then one for alpha if the others are
/// weighted by it, and a last for the weights if the mean is divided by them.
inline lean_vector<std::string> terms_of(const lean_vector<scalar_part>& scalars, const blend_texts& texts) {
    lean_vector<std::string> terms;
    for (const scalar_part& part : scalars) {
        const std::string value = fill(texts_for(part).widen, {{"path", part.path}});
        // A transparent tap adds nothing, even if it holds an infinity.
        const char* const guard = is_floating_number(*part.of) ? "alpha == 0 ? 0 : " : "";
        const bool is_weighted = texts.weighs_alpha && &part != &scalars.back();
        terms.push_back(is_weighted ? text(guard, "alpha * (", value, ")") : value);
    }
    if (texts.weighs_alpha) terms.push_back("alpha");
    if (!texts.sums_to_one) terms.push_back("Real(1)");
    return terms;
}

/// Repeats `skeleton` for each sum, whose number is `$k`. A loop would make the kernel look heavier than it is to the
/// scheduler.
inline std::string for_each_sum(const lean_vector<scalar_part>& scalars, const blend_texts& texts, int axis,
                                const char* skeleton) {
    const lean_vector<std::string> terms = terms_of(scalars, texts);
    std::string result;
    for (std::size_t k = 0; k < terms.size(); ++k) {
        const std::string term = axis > 0 ? text("sum_", axis_names[axis - 1], k) : terms[k];
        result += fill(skeleton, {{"a", axis_names[axis]}, {"k", k}, {"term", term}}) + "\n";
    }
    return result;
}

/// Fetches one tap. For 64-bit integers, `result` becomes the first that has any weight. Where alpha is a weight too,
/// the other scalars become those of the first that also has any alpha.
inline std::string tap_text(const lean_vector<scalar_part>& scalars, int rank, const blend_texts& texts) {
    const std::string& alpha = scalars.back().path;
    std::string fetch = text("const T value = ", texts.fetch, ";");
    if (texts.weighs_alpha) fetch += text("\nconst Real alpha = Real(value", alpha, ");");
    const auto is_long = [](const scalar_part& part) { return part.of->is_integer() && part.of->size == 8; };
    if (std::none_of(scalars.begin(), scalars.end(), is_long)) return fetch;
    const char* const first_visible = R"(
if (is_clear) {
    const auto first_alpha = result$alpha;
    result = value;
    result$alpha = first_alpha;
}
is_clear = is_clear && (alpha == 0 || $has_no_weight);)";
    return fill(text(fetch, "\nif (is_first) result = value;\nis_first = is_first && ($has_no_weight);",
                     texts.weighs_alpha ? first_visible : ""),
                {{"alpha", alpha}, {"has_no_weight", for_each_axis(rank, " || ", "weight_$a == 0")}});
}

/// Adds `$term` to a sum along `$a`. A tap of no weight adds nothing, lest an infinity spread.
inline const char* add_tap_text(const lean_vector<scalar_part>& scalars, const blend_texts& texts) {
    // Kahan's sum keeps a mean of millions of taps accurate; the test keeps it from turning infinity into NaN.
    if (texts.is_compensated)
        return R"({
    const Real term = weight_$a * ($term) - excess_$a$k, next = sum_$a$k + term;
    excess_$a$k = std::isfinite(next) ? (next - sum_$a$k) - term : 0;
    sum_$a$k = next;
})";
    const auto is_floating = [](const scalar_part& part) { return is_floating_number(*part.of); };
    return std::any_of(scalars.begin(), scalars.end(), is_floating)
               ? "sum_$a$k += weight_$a * (weight_$a == 0 ? 0 : $term);"
               : "sum_$a$k += weight_$a * ($term);";
}

/// The weight of `tap_$a`. This text is marked *.
inline std::string weight_text(const blend_texts& texts) {
    return text(texts.is_left_out, texts.is_left_out.empty() ? "" : " ? 0 : ", "filter(", texts.distance, ")");
}

/// A loop over the taps of each axis, which sums those of the axis before.
/// Short loops have no branch, so that their loads overlap.
inline std::string tap_loops_text(const lean_vector<scalar_part>& scalars, int rank, const blend_texts& texts) {
    std::string body = tap_text(scalars, rank, texts);
    for (int axis = 0; axis < rank; ++axis) {
        const auto along = [&](const std::string& piece) {
            return fill(piece, {{"a", axis_names[axis]}, {"n", axis}});
        };
        body = fill(R"(
$sums
for (Index tap_$a = 0; tap_$a < $taps; ++tap_$a) {
    const Index $a = $position;
    const Real weight_$a = $weight;
    $skip
    $body
    $add
})",
                    {{"a", axis_names[axis]},
                     {"sums", for_each_sum(scalars, texts, axis,
                                           texts.is_compensated ? "Real sum_$a$k = 0, excess_$a$k = 0;"
                                                                : "Real sum_$a$k = 0;")},
                     {"taps", along(texts.taps)},
                     {"position", along(texts.position)},
                     {"weight", along(texts.is_compensated ? weight_text(texts) : "weights_$a[tap_$a]")},
                     {"skip", texts.is_compensated ? along("if (weight_$a == 0) continue;") : ""},
                     {"body", body},
                     {"add", for_each_sum(scalars, texts, axis, add_tap_text(scalars, texts))}});
    }
    return body;
}

/// Turns the sums along the last of `rank` axes into `result`.
inline std::string means_text(const lean_vector<scalar_part>& scalars, int rank, const blend_texts& texts) {
    const auto sum = [&](std::size_t k) { return text("sum_", axis_names[rank - 1], k); };
    const std::size_t count = scalars.size();
    const std::string by_weights = texts.sums_to_one ? "" : text(" / ", sum(terms_of(scalars, texts).size() - 1));
    const auto narrow = [&](std::size_t k, const std::string& divisor) {
        const scalar_part& part = scalars[k];
        return fill(texts_for(part).narrow,
                    {{"path", part.path}, {"type", name_of(*part.of)}, {"mean", text(sum(k), divisor)}}) +
               "\n";
    };
    std::string others, zeros;
    for (std::size_t k = 0; k + 1 < count; ++k) {
        others += narrow(k, texts.weighs_alpha ? text(" / ", sum(count)) : by_weights);
        zeros += fill(scalars[k].assignment, {{"value", "blank" + scalars[k].path}}) + "\n";
    }
    const std::string last = narrow(count - 1, by_weights);
    if (!texts.weighs_alpha) return others + last;
    return fill(R"(
$last
if (Real(result$alpha) <= 0 || $alpha_sum <= 0) {
    $zeros
} else {
    $others
})",
                {{"last", last},
                 {"alpha", scalars.back().path},
                 {"alpha_sum", sum(count)},
                 {"zeros", zeros},
                 {"others", others}});
}

/// A function of an index that gives the weighted mean of `element`s along `rank` axes. It captures `filter`, and
/// `blank`, which is any element.
inline std::string blend_text(const type& element, int rank, const blend_texts& texts) {
    const lean_vector<scalar_part> scalars = scalars_of(element);
    const std::string weigh = text("Real weights_$a[", texts.taps, "];\nfor (int tap_$a = 0; tap_$a < ", texts.taps,
                                   "; ++tap_$a) weights_$a[tap_$a] = ", weight_text(texts), ";");
    return fill(R"(
[](nd::index<Rank> i) {
    $prepare
    $locate
    $weigh
    T result = blank;
    bool is_first = true, is_clear = true;
    $loops
    $narrow
    return result;
})",
                {{"prepare", texts.prepare},
                 {"locate", for_each_axis(rank, "\n", texts.locate)},
                 {"weigh", texts.is_compensated ? "" : for_each_axis(rank, "\n", weigh)},
                 {"loops", tap_loops_text(scalars, rank, texts)},
                 {"narrow", means_text(scalars, rank, texts)}});
}

NDSAFE_DETAIL_COLD_END

/// An element whose bytes are all zero.
inline operands blank_parts(const type& element) {
    return {{.of = &element, .bytes = std::string(static_cast<std::size_t>(element.size), '\0')}};
}

} // namespace detail

} // namespace ndsafe
