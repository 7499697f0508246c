#pragma once

#include <ndsafe/algorithm/coordinates.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/type.hpp>

#include <algorithm>
#include <string>
#include <vector>

// The text of a weighted mean of elements, which `interpolate` and `sample` share.

namespace ndsafe {

/// The most scalars that an element can have if it is to be blended. `nd::nearest` takes any.
inline constexpr index_t max_blended_scalars = 64;

namespace detail {

/// One scalar of an element, and the members and subscripts that lead to it.
struct scalar_part {
    const type* of;
    std::string path;
};

inline void list_scalars(const type& t, const std::string& path, std::vector<scalar_part>& found) {
    if (t.is_scalar()) found.push_back({&t, path});
    if (found.size() > max_blended_scalars)
        throw limit_error{text("an element of more than ", max_blended_scalars,
                               " scalars cannot be blended; use nd::nearest, or give its lanes an axis of their own")};
    for (int k = 0; k < t.count; ++k) {
        if (t.kind == type_kind::structure)
            list_scalars(*t.fields[k].of, text(path, ".", t.fields[k].name), found);
        else
            list_scalars(*t.element, text(path, "[", k, "]"), found);
    }
}

inline std::vector<scalar_part> scalars_of(const type& element) {
    std::vector<scalar_part> found;
    list_scalars(element, "", found);
    return found;
}

/// The type that holds every scalar of `element` exactly, or as nearly as can be: `float` or `double`.
inline const type& real_for(const type& element) {
    if (element.is_scalar()) return element.size >= (element.is_integer() ? 4 : 8) ? type_of<double> : type_of<float>;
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
    const char* narrow;
};

inline scalar_texts texts_for(const type& scalar) {
    if (scalar.kind == type_kind::floating) return {"Real(value$path)", "result$path = static_cast<$type>($mean);"};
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
    std::string prepare;               // statements before the loops
    std::string locate;                // * more of them
    std::string taps;                  // * how many times `tap_$a` counts
    std::string distance;              // * of that tap from the centre, as the filter takes it
    std::string position;              // * of that tap
    std::string is_left_out = "false"; // * whether the tap at position `$a` counts for nothing
    std::string fetch;                 // the element at x, y and z
    bool is_compensated = false; // or else `taps` is a constant
    bool sums_to_one = false; // the weights do, so that the mean needs no division
    bool is_short = false;    // taps and positions are of type `int`
};

/// Repeats `skeleton` for each axis.
inline std::string for_each_axis(int rank, const char* separator, const std::string& skeleton) {
    std::string result;
    for (int axis = 0; axis < rank; ++axis)
        result += text(axis == 0 ? "" : separator, fill(skeleton, {{"a", axis_names[axis]}, {"n", axis}}));
    return result;
}

/// The longest axis along which positions are worked out in 32 bits, which a GPU does in a third of the instructions.
inline constexpr index_t max_short_size = index_t{1} << 27;

inline bool is_short(const triple& extent) {
    return std::max({extent[0], extent[1], extent[2]}) <= max_short_size;
}

inline const char* index_name(bool is_short) {
    return is_short ? "int" : "nd::index_t";
}

/// The element of `source`, which has some, that is nearest to `position`. That is a text marked *.
inline std::string clamped_text(int rank, bool is_short, const std::string& position) {
    const std::string inside = text("std::min(std::max(", position, ", 0), int(source.extent($n)) - 1)");
    return text(is_short ? "source.unchecked(" : "source.clamped(",
                for_each_axis(rank, ", ", is_short ? inside : position), ")");
}

/// One sum for each scalar, and a last for the weights if they are to be divided by.
inline std::size_t sum_count(const std::vector<scalar_part>& scalars, const blend_texts& texts) {
    return scalars.size() + (texts.sums_to_one ? 0 : 1);
}

/// Defines `lanes` as what one tap adds to each sum, before it is weighed.
inline std::string tap_text(const std::vector<scalar_part>& scalars, int rank, const blend_texts& texts) {
    std::string lanes, keep_first;
    for (const scalar_part& part : scalars) {
        lanes += fill(texts_for(*part.of).widen, {{"path", part.path}}) + ", ";
        if (part.of->is_integer() && part.of->size == 8)
            keep_first = text("if (is_first) result = value;\nis_first = is_first && (",
                              for_each_axis(rank, " || ", "weight_$a == 0"), ");");
    }
    return fill(R"(
const T value = $fetch;
$keep_first
const Real lanes[$count] = {$lanes$one};)",
                {{"fetch", texts.fetch},
                 {"keep_first", keep_first},
                 {"count", sum_count(scalars, texts)},
                 {"lanes", lanes},
                 {"one", texts.sums_to_one ? "" : "Real(1)"}});
}

/// Adds `$terms[k]` to the sums along `$a`. A tap of no weight adds nothing, lest an infinity spread.
inline const char* add_tap_text(const std::vector<scalar_part>& scalars, const blend_texts& texts) {
    // Kahan's sum keeps a mean of millions of taps accurate; the test keeps it from turning infinity into NaN.
    if (texts.is_compensated)
        return R"(const Real term = weight_$a * $terms[k] - excess_$a[k], next = sum_$a[k] + term;
excess_$a[k] = std::isfinite(next) ? (next - sum_$a[k]) - term : 0;
sum_$a[k] = next;)";
    const auto is_floating = [](const scalar_part& part) { return part.of->kind == type_kind::floating; };
    return std::any_of(scalars.begin(), scalars.end(), is_floating)
               ? "sum_$a[k] += weight_$a * (weight_$a == 0 ? 0 : $terms[k]);"
               : "sum_$a[k] += weight_$a * $terms[k];";
}

/// The weight of `tap_$a`. This text is marked *.
inline std::string weight_text(const blend_texts& texts) {
    return text(texts.is_left_out, " ? 0 : filter(", texts.distance, ")");
}

/// A loop over the taps of each axis, which sums those of the axis before.
/// Short loops have no branch, so that their loads overlap.
inline std::string tap_loops_text(const std::vector<scalar_part>& scalars, int rank, const blend_texts& texts) {
    std::string body = tap_text(scalars, rank, texts);
    for (int axis = 0; axis < rank; ++axis) {
        const auto along = [&](const std::string& piece) {
            const std::string terms = axis == 0 ? "lanes" : text("sum_", axis_names[axis - 1]);
            return fill(piece, {{"a", axis_names[axis]}, {"n", axis}, {"terms", terms}});
        };
        body = fill(R"(
Real sum_$a[$count] = {}, excess_$a[$count] = {};
for ($index tap_$a = 0; tap_$a < $taps; ++tap_$a) {
    const $index $a = $position;
    const Real weight_$a = $weight;
    $skip
    $body
    for (int k = 0; k < $count; ++k) {
        $add
    }
})",
                    {{"a", axis_names[axis]},
                     {"count", sum_count(scalars, texts)},
                     {"index", index_name(texts.is_short)},
                     {"taps", along(texts.taps)},
                     {"position", along(texts.position)},
                     {"weight", along(texts.is_compensated ? weight_text(texts) : "weights_$a[tap_$a]")},
                     {"skip", texts.is_compensated ? along("if (weight_$a == 0) continue;") : ""},
                     {"body", body},
                     {"add", along(add_tap_text(scalars, texts))}});
    }
    return body;
}

/// A function of an index that gives the weighted mean of `element`s along `rank` axes. It captures `filter`, and
/// `blank`, which is any element.
inline std::string blend_text(const type& element, int rank, const blend_texts& texts) {
    const std::vector<scalar_part> scalars = scalars_of(element);
    const std::string sum = text("sum_", axis_names[rank - 1]);
    const std::string divisor = texts.sums_to_one ? "" : text(" / ", sum, "[", scalars.size(), "]");
    std::string narrow;
    for (std::size_t k = 0; k < scalars.size(); ++k)
        narrow += fill(texts_for(*scalars[k].of).narrow, {{"path", scalars[k].path},
                                                          {"type", name_of(*scalars[k].of)},
                                                          {"mean", text(sum, "[", k, "]", divisor)}}) +
                  "\n";
    const std::string weigh = fill(R"(
Real weights_$a[$taps];
for (int tap_$a = 0; tap_$a < $taps; ++tap_$a) {
    const $index $a = $position;
    weights_$a[tap_$a] = $weight;
})",
                                   {{"a", "$a"},
                                    {"taps", texts.taps},
                                    {"index", index_name(texts.is_short)},
                                    {"position", texts.position},
                                    {"weight", weight_text(texts)}});
    return fill(R"(
[](nd::index<Rank> i) {
    $prepare
    $locate
    $weigh
    T result = blank;
    bool is_first = true;
    $loops
    $narrow
    return result;
})",
                {{"prepare", texts.prepare},
                 {"locate", for_each_axis(rank, "\n", texts.locate)},
                 {"weigh", texts.is_compensated ? "" : for_each_axis(rank, "\n", weigh)},
                 {"loops", tap_loops_text(scalars, rank, texts)},
                 {"narrow", narrow}});
}

NDSAFE_DETAIL_COLD_END

/// An element whose bytes are all zero.
inline operands blank_parts(const type& element) {
    return {{.of = &element, .bytes = std::string(static_cast<std::size_t>(element.size), '\0')}};
}

} // namespace detail

} // namespace ndsafe
