#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/coordinates.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/lane_view.hpp>
#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/algorithm/operations/extremum.hpp>
#include <ndsafe/algorithm/operations/sum.hpp>
#include <ndsafe/algorithm/scatter_in_bins.hpp>
#include <ndsafe/algorithm/scatter_job.hpp>
#include <ndsafe/algorithm/scatter_signed_sum.hpp>
#include <ndsafe/algorithm/scatter_sum.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

namespace ndsafe {

namespace detail {

/// What happens to the values that meet at one element.
enum class collision : std::uint8_t { one_wins, add, minimum, maximum };

template <class Operation>
inline constexpr collision collision_of = std::same_as<Operation, sum_t>       ? collision::add
                                          : std::same_as<Operation, minimum_t> ? collision::minimum
                                          : std::same_as<Operation, maximum_t> ? collision::maximum
                                                                               : collision::one_wins;

/// What follows an element of the destination, to bring `value` into it.
inline std::string update_text(collision rule, const std::string& value) {
    constexpr const char* updates[]{" = $value", ".fetch_add($value)", ".fetch_min($value)", ".fetch_max($value)"};
    return fill(updates[static_cast<int>(rule)], {{"value", value}});
}

/// Does nothing and returns false, unless the values combine and the destination is small.
inline bool combine_in_private_bins(const queue& q, const scatter_job& job, collision rule) {
    using codegen::bin_rule;
    const operand& destination = job.destination[0];
    const private_bins totals{
        destination.shape.size(), word_for(*destination.of),
        rule == collision::add ? bin_rule::add : (rule == collision::minimum ? bin_rule::minimum : bin_rule::maximum)};
    if (rule == collision::one_wins || !repays_private_bins(q, job, totals)) return false;
    const auto source = [&] {
        return fill("[](int bin, Word total, Word, Destination destination) { destination($at)$update; }",
                    {{"at", job.at_bin()}, {"update", update_text(rule, total_as_element(*destination.of))}});
    };
    scatter_in_bins(q, job, totals, word_parts(totals.word, 1),
                    totals.flushed_by({"nd::scatter", source, static_cast<int>(rule)}, destination, {}));
    return true;
}

inline void scatter_scalars(const queue& q, const scatter_job& job, collision rule) {
    if (combine_in_private_bins(q, job, rule)) return;
    const auto source = [&] {
        return fill(R"(
            [](nd::item<Rank> i, Destination destination, nd::in<T, Rank> values, nd::in<Index, Rank> indices) {
                const auto at = indices[i];
                destination($at)$update;
            })",
                    {{"at", job.at()}, {"update", update_text(rule, "values[i]")}});
    };
    const type_kind access = rule == collision::one_wins ? type_kind::out : type_kind::atomic;
    job.run(q, {"nd::scatter", source, static_cast<int>(rule)},
            {{access, job.destination}, {type_kind::in, job.values}, {type_kind::in, job.indices}});
}

/// Two stores of a vector or a struct could mix their parts. So each item first writes its number to a claim, and
/// then only the one whose number stayed writes its value.
inline void scatter_by_claims(const queue& q, const scatter_job& job) {
    constexpr const char* number = "[&] { nd::index_t n = 0; for (int axis = $rank - 1; axis >= 0; --axis) "
                                   "n = n * i.extent(axis) + i[axis]; return static_cast<Claim>(n); }";
    const auto with_holes = [&](const char* kernel) {
        return fill(kernel, {{"at", job.at()}, {"number", fill(number, {{"rank", job.indices[0].rank}})}});
    };
    const auto claim = [&] {
        return with_holes(R"(
            [](nd::item<Rank> i, nd::out<Claim, Axes> destination, nd::in<Index, Rank> indices) {
                const auto number = $number;
                const auto at = indices[i];
                destination($at) = number();
            })");
    };
    const auto write = [&] {
        return with_holes(R"(
            [](nd::item<Rank> i, nd::out<T, Axes> destination, nd::in<Claim, Axes> claims, nd::in<T, Rank> values,
               nd::in<Index, Rank> indices) {
                const auto number = $number;
                const auto at = indices[i];
                if (claims($at) == number()) destination($at) = values[i];
            })");
    };
    operand numbers = job.destination[0];
    numbers.of = job.indices[0].shape.size() <= (index_t{1} << 32) ? &type_of<std::uint32_t> : &type_of<index_t>;
    const operands claims{temporary_like(q, numbers)};
    job.run(q, {"nd::scatter", claim}, {{type_kind::out, claims}, {type_kind::in, job.indices}});
    job.run(q, {"nd::scatter", write},
            {{type_kind::out, job.destination},
             {type_kind::in, claims},
             {type_kind::in, job.values},
             {type_kind::in, job.indices}});
}

/// `input` on the device, and evaluated if writing `destination` would change it.
inline operands apart_from(const queue& q, const operand& destination, const operands& input) {
    operands parts = on_device(q, input);
    if (is_overwritten_by(parts, destination)) return {evaluated(q, parts)};
    return parts;
}

NDSAFE_DETAIL_ENTRY void scatter_parts(const queue& q, const operands& values, const operands& indices,
                                       const operand& destination, collision rule) {
    if (values[0].rank != indices[0].rank || values[0].shape.extent != indices[0].shape.extent)
        throw argument_error{text("nd::scatter needs one index for each value, but the values have extent ",
                                  extent_text(values[0]), " and the indices ", extent_text(indices[0]))};
    const operand target = is_host_view(destination) ? uploaded(q, destination) : destination;
    const scatter_job job{apart_from(q, target, values), apart_from(q, target, indices), {target}};
    const bool has_work = target.shape.size() > 0 && indices[0].shape.size() > 0;
    if (rule == collision::add && target.of->kind == type_kind::floating && has_work)
        scatter_floating_sum(q, job);
    else if (rule == collision::add && target.of->kind == type_kind::signed_integer && has_work)
        scatter_signed_sum(q, job);
    else if (is_number(*target.of))
        scatter_scalars(q, job, rule);
    else
        scatter_by_claims(q, job);
    if (is_host_view(destination)) copy_to_host(q, target, destination);
}

/// Halves meet in a copy of the destination as floats, so that each is rounded once.
inline void scatter_as_floats(const queue& q, const operands& values, const operands& indices,
                              const operand& destination, collision rule) {
    const operands floats{evaluated(q, converted(type_of<float>, {destination}))};
    scatter_parts(q, converted(type_of<float>, values), indices, floats[0], rule);
    copy_parts(q, converted(*destination.of, floats), destination);
}

/// One lane of each vector, or one part of each complex number.
inline operands lane_of_values(const operands& values, const type& lane, int which) {
    if (values[0].kind == operand_kind::view) return {lane_view(values[0], lane, which)};
    const char* const source =
        is_complex(*values[0].of)
            ? "[](nd::index<Rank> i) { const auto z = values[i]; return lane == 0 ? z.real() : z.imag(); }"
            : "[](nd::index<Rank> i) { const auto vector = values[i]; return vector[lane]; }";
    return computed_view({"nd::scatter", source}, lane, domain_of(values),
                         {{"values", values}, {"lane", value_parts(which)}});
}

/// Vectors and complex numbers take a scatter for each lane. None may change what a later one reads.
NDSAFE_DETAIL_ENTRY void scatter_by_lanes(const queue& q, const operands& values, const operands& indices,
                                          const operand& destination, collision rule) {
    const type& whole = *destination.of;
    const type& lane = is_complex(whole) ? *whole.fields[0].of : *whole.element;
    const operand target = is_host_view(destination) ? uploaded(q, destination) : destination;
    const operands terms = apart_from(q, target, values), places = apart_from(q, target, indices);
    for (int k = 0; k < whole.count; ++k)
        scatter_parts(q, lane_of_values(terms, lane, k), places, lane_view(target, lane, k), rule);
    if (is_host_view(destination)) copy_to_host(q, target, destination);
}

template <collision Rule, class T>
constexpr auto collision_problem() {
    if constexpr (complex_number<T> && (Rule == collision::minimum || Rule == collision::maximum))
        return problem<refused::complex_numbers_have_no_order_so_map_them_to_real_ones<T>>;
    else
        return problem<>;
}

template <collision Rule, class Values, class Indices, class Destination>
void checked_scatter(const queue& q, Values& values, Indices& indices, Destination& destination) {
    constexpr int rank = view_type<Destination>::rank;
    if constexpr (check<decltype(first_problem(destination_problem<element_of<Values>, rank, Destination>(),
                                               indices_problem<element_of<Indices>, rank>(),
                                               collision_problem<Rule, element_of<Values>>()))>::value) {
        const auto& from = as_expression(values);
        const auto& at = as_expression(indices);
        const operand to = operand_of(view_of(destination));
        if constexpr (Rule != collision::one_wins && std::same_as<element_of<Values>, half>)
            scatter_as_floats(q, from.parts(), at.parts(), to, Rule);
        else if constexpr (Rule != collision::one_wins && !scalar<element_of<Values>>)
            scatter_by_lanes(q, from.parts(), at.parts(), to, Rule);
        else
            scatter_parts(q, from.parts(), at.parts(), to, Rule);
    }
}

} // namespace detail

/// `destination[indices[i]] = values[i]` for each index i. Where several values meet, one whole value wins.
/// An index outside `destination` is a `bounds_error` at the next wait.
template <expression_like Values, expression_like Indices, viewable Destination>
void scatter(const queue& q, Values&& values, Indices&& indices, Destination&& destination) {
    detail::checked_scatter<detail::collision::one_wins>(q, values, indices, destination);
}

/// With `nd::sum`, `nd::minimum` or `nd::maximum`, numbers combine with each other and with the old contents, and
/// vectors do so lane by lane. A floating sum is as accurate as that of `nd::reduce`, but its order varies, and with it
/// the last bits. A signed sum that does not fit its element is a `bounds_error` at the next wait.
template <expression_like Values, expression_like Indices, viewable Destination, class Operation>
    requires(detail::collision_of<Operation> != detail::collision::one_wins &&
             (integer<detail::element_of<Values>> || detail::is_vec<detail::element_of<Values>> ||
              detail::complex_number<detail::element_of<Values>> ||
              std::floating_point<detail::widened<detail::element_of<Values>>>))
void scatter(const queue& q, Values&& values, Indices&& indices, Destination&& destination, Operation /*combine*/) {
    detail::checked_scatter<detail::collision_of<Operation>>(q, values, indices, destination);
}

} // namespace ndsafe
