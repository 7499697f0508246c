#pragma once

#include <ndsafe/algorithm/private_bins.hpp>
#include <ndsafe/algorithm/scatter_job.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <cstdint>
#include <string>

// Many values that meet in a small destination would queue up for its elements. So they first meet in private bins.

namespace ndsafe::detail {

// A bad index goes to the destination, for its fault.
inline constexpr const char* binning_values_text = R"(
[](nd::item<Rank> i, nd::out<int, Rank> bins, nd::out<Word, Rank> terms, Destination destination,
   nd::in<T, Rank> values, nd::in<Index, Rank> indices, Word factor) {
    const auto at = indices[i];
    $find_bin
    const T value = values[i];
    terms[i] = $term;
    bins[i] = static_cast<int>(is_inside ? bin : destination.size());
    if (!is_inside) destination($at).fetch_add(0);
})";

// Only integers have an atomic minimum and maximum. With all but the sign of a negative number inverted, floating
// numbers have the order of their bits. The integers at both ends then stand for NaN, which beats everything.
inline constexpr const char* ordered_bits = "($bits < 0 ? $bits ^ std::numeric_limits<Word>::max() : $bits)";

inline std::string term_text(const type& value, const private_bins& totals) {
    if (value.is_integer() || !totals.word.is_integer()) return "factor * value";
    return text(
        "value != value ? std::numeric_limits<Word>::", totals.rule == codegen::bin_rule::minimum ? "min" : "max",
        "() : ", fill(ordered_bits, {{"bits", "std::bit_cast<Word>(value)"}}));
}

/// The element that the word `total` of `word_for(element)` stands for.
inline std::string total_as_element(const type& element) {
    return element.is_integer() ? "static_cast<T>(total)"
                                : "std::bit_cast<T>" + fill(ordered_bits, {{"bits", "total"}});
}

/// What private bins keep an integer in, or a floating extremum. No atomic instruction takes less than 32 bits.
inline const type& word_for(const type& number) {
    if (!number.is_integer()) return number.size == 4 ? type_of<std::int32_t> : type_of<std::int64_t>;
    if (number.size >= 4) return number;
    return number.kind == type_kind::signed_integer ? type_of<std::int32_t> : type_of<std::uint32_t>;
}

/// A positive `number` as such a word.
inline operands word_parts(const type& word, int number) {
    operands parts = word.size == 4 ? value_parts(number) : value_parts(std::int64_t{number});
    parts[0].of = &word;
    return parts;
}

/// Whether the private bins fit, and get enough values to repay flushing them.
inline bool repays_private_bins(const queue& q, const scatter_job& job, const private_bins& totals) {
    constexpr index_t least_values = 1024, values_per_bin = 8;
    return totals.count > 0 && job.indices[0].shape.size() >= least_values &&
           job.indices[0].shape.size() / values_per_bin >= totals.count &&
           codegen::bin_table_for(totals.count, totals.word, totals.rule, q.limits()).shortage ==
               codegen::bin_shortage::none;
}

/// Each value is multiplied by `factor`, which is a word.
inline void scatter_in_bins(const queue& q, const scatter_job& job, const private_bins& totals, const operands& factor,
                            const operands& flush) {
    const auto source = [&] {
        return fill(binning_values_text,
                    {{"find_bin", job.find_bin()}, {"at", job.at()}, {"term", term_text(*job.values[0].of, totals)}});
    };
    const operand& model = job.indices[0];
    totals.run(q,
               bind_kernel({"nd::scatter", source, static_cast<int>(totals.rule)},
                           position_type(type_kind::item, model.rank),
                           {{type_kind::out, bin_variable(type_of<int>, model)},
                            {type_kind::out, bin_variable(totals.word, model)},
                            {type_kind::atomic, job.destination},
                            {type_kind::in, job.values},
                            {type_kind::in, job.indices},
                            {type_kind::in, factor}}),
               flush);
}

} // namespace ndsafe::detail
