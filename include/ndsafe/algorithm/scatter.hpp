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
#include <ndsafe/algorithm/scatter_job.hpp>
#include <ndsafe/algorithm/scatter_signed_sum.hpp>
#include <ndsafe/algorithm/scatter_sum.hpp>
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

inline void scatter_scalars(const queue& q, const scatter_job& job, collision rule) {
    const auto source = [&] {
        constexpr const char* updates[]{" = values[i]", ".fetch_add(values[i])", ".fetch_min(values[i])",
                                        ".fetch_max(values[i])"};
        return fill(R"(
            [](nd::item<Rank> i, Destination destination, nd::in<T, Rank> values, nd::in<Index, Rank> indices) {
                const auto at = indices[i];
                destination($at)$update;
            })",
                    {{"at", job.at()}, {"update", updates[static_cast<int>(rule)]}});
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

inline void scatter_parts(const queue& q, const operands& values, const operands& indices, const operand& destination,
                          collision rule) {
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

/// A complex sum is two real ones. The first must not change what the second reads.
inline void scatter_complex_sum(const queue& q, const operands& values, const operands& indices,
                                const operand& destination) {
    const type& part = *destination.of->fields[0].of;
    const operand target = is_host_view(destination) ? uploaded(q, destination) : destination;
    const operands terms = apart_from(q, target, values), places = apart_from(q, target, indices);
    constexpr const char* texts[]{"[](nd::index<Rank> i) { return values[i].real(); }",
                                  "[](nd::index<Rank> i) { return values[i].imag(); }"};
    for (int k = 0; k < 2; ++k)
        scatter_parts(q, computed_view({"nd::scatter", texts[k]}, part, domain_of(terms), {{"values", terms}}), places,
                      lane_view(target, part, k), collision::add);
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
        else if constexpr (Rule == collision::add && complex_number<element_of<Values>>)
            scatter_complex_sum(q, from.parts(), at.parts(), to);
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

/// With `nd::sum`, `nd::minimum` or `nd::maximum`, numbers combine with each other and with the old contents.
/// A floating sum is as accurate as that of `nd::reduce`, but its order varies, and with it the last bits. A signed
/// sum that does not fit its element is a `bounds_error` at the next wait.
template <expression_like Values, expression_like Indices, viewable Destination, class Operation>
    requires(detail::collision_of<Operation> != detail::collision::one_wins &&
             (integer<detail::element_of<Values>> || detail::complex_number<detail::element_of<Values>> ||
              std::floating_point<detail::widened<detail::element_of<Values>>>))
void scatter(const queue& q, Values&& values, Indices&& indices, Destination&& destination, Operation /*combine*/) {
    detail::checked_scatter<detail::collision_of<Operation>>(q, values, indices, destination);
}

} // namespace ndsafe
