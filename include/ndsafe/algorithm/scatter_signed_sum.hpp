#pragma once

#include <ndsafe/algorithm/operations/checked_total.hpp>
#include <ndsafe/algorithm/scatter_in_bins.hpp>
#include <ndsafe/algorithm/scatter_job.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

// A sum of signed integers by scatter. Each value is added to its *bin*, an element of the destination, by an atomic
// addition that wraps round. A bin's true sum fits just if it has wrapped as often upwards as downwards, whatever the
// order. So the rare addition that wraps counts that in a *tally*, and a second kernel checks that all tallies are
// zero.
//
// Neither time nor memory may depend on the size of the destination, so many bins may share a tally. Beside the count,
// it has the sum of a 64-bit hash of each bin that wrapped. Wraps of two bins then cannot cancel, and those of more
// only if their hashes do.

namespace ndsafe::detail {

// Adds `value` to the element `$at`, which has the number `bin`. It stands for a sum that has wrapped `spill` times.
inline constexpr const char* adding_signed = R"(
const T old = destination($at).fetch_add(value);
const auto sum = static_cast<T>(static_cast<std::uint64_t>(old) + static_cast<std::uint64_t>(value));
const auto wraps = static_cast<std::uint32_t>(spill + ((sum < old) == (value < 0) ? 0 : value < 0 ? -1 : 1));
if (wraps == 0) return;

$find_bin
const auto number = static_cast<std::uint64_t>(bin);
std::uint64_t hash = (number + 1) * 0x9e3779b97f4a7c15u;
hash = (hash ^ (hash >> 32)) * 0xbf58476d1ce4e5b9u;
hash ^= hash >> 29;
const auto first = static_cast<nd::index_t>(number % static_cast<std::uint64_t>(tallies.size() / 3)) * 3;
tallies.unchecked(first).fetch_add(wraps);
tallies.unchecked(first + 1).fetch_add(wraps * static_cast<std::uint32_t>(hash));
tallies.unchecked(first + 2).fetch_add(wraps * static_cast<std::uint32_t>(hash >> 32));
)";

inline constexpr const char* signed_scatter_text = R"(
[](nd::item<Rank> i, Destination destination, nd::in<T, Rank> values, nd::in<Index, Rank> indices,
   nd::atomic<std::uint32_t> tallies) {
    const auto at = indices[i];
    const T value = values[i], spill = 0;
    $add
})";

inline constexpr const char* flushing_signed_text = R"(
[](int bin, Word total, Word spill, Destination destination) {
    const auto value = static_cast<T>(total >> $shift);
    $add
})";

inline void add_with_tallies(const queue& q, const scatter_job& job, const operands& tallies) {
    const operand& destination = job.destination[0];
    const private_bins totals{destination.shape.size(), word_for(*destination.of), codegen::bin_rule::add_exactly};
    if (repays_private_bins(q, job, totals)) {
        // A narrow value goes to the top of its word, which then wraps just when the element would.
        const index_t shift = 8 * (totals.word.size - destination.of->size);
        const auto source = [&] {
            return fill(flushing_signed_text,
                        {{"shift", shift}, {"add", fill(adding_signed, {{"at", job.at_bin()}, {"find_bin", ""}})}});
        };
        return scatter_in_bins(
            q, job, totals, word_parts(totals.word, 1 << shift),
            totals.flushed_by({"nd::scatter", source}, destination, {{"tallies", tallies, 0, type_kind::atomic}}));
    }
    const auto source = [&] {
        return fill(signed_scatter_text,
                    {{"add", fill(adding_signed, {{"at", job.at()}, {"find_bin", job.find_bin()}})}});
    };
    job.run(q, {"nd::scatter", source},
            {{type_kind::atomic, job.destination},
             {type_kind::in, job.values},
             {type_kind::in, job.indices},
             {type_kind::atomic, tallies}});
}

/// There is at least one value, and one bin.
NDSAFE_DETAIL_ENTRY void scatter_signed_sum(const queue& q, const scatter_job& job) {
    constexpr index_t most_tallies = 1024, words_per_tally = 3; // so few take no longer to clear and check than one
    const operand& destination = job.destination[0];
    const type& word = type_of<std::uint32_t>;
    const index_t room = std::max<index_t>(q.limits().max_allocation / (words_per_tally * word.size), 1);
    const index_t words = words_per_tally * std::min({destination.shape.size(), most_tallies, room});
    const operands tallies{scratch_view(q, word, 1, shape_t::sizes(words))};
    enqueue_zero_fill(q.stream().native.get(), tallies[0].memory->buffer.get(), tallies[0].memory->bytes);
    add_with_tallies(q, job, tallies);

    const operands check = total_check_parts(*destination.of);
    const capture captures[]{{"check", check}};
    const type signature[]{type_of<void>, position_type(type_kind::item, 1)};
    const builtin_argument arguments[]{{type_kind::in, tallies}};
    const named_type aliases[]{{"T", destination.of}};
    operands all;
    append_builtin(all, {{"nd::scatter", "[](nd::item<1> i, Tallies tallies) { check(tallies[i] == 0, T{}); }"},
                         signature,
                         arguments,
                         captures,
                         aliases});
    dispatch(q, {{1, shape_t::sizes(words)}}, all);
}

} // namespace ndsafe::detail
