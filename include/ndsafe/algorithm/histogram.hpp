#pragma once

#include <ndsafe/algorithm/constant.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/histogram_tables.hpp>
#include <ndsafe/algorithm/lane_view.hpp>
#include <ndsafe/algorithm/private_bins.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>

#include <bit>
#include <cstdint>
#include <utility>

namespace ndsafe::refused {

template <class Given>
struct a_histogram_counts_real_numbers_so_map_the_elements_to_one;

} // namespace ndsafe::refused

namespace ndsafe {

namespace detail {

// Adding 1.5 * 2^23 to a float rounds it to an integer, which is then in its last bits.
inline constexpr const char* guessing_text = R"(
[](nd::item<Rank> i, nd::out<int, Rank> bins, nd::out<Key, Rank> keys, Counts counts, nd::in<T, Rank> source,
   Key first, Key last, Guess guess, int none) {
    const Key element = static_cast<Key>(source[i]), distance = element - first, key = $key;
    const float scaled = static_cast<float>(distance) * guess.scale, place = scaled < guess.top ? scaled : guess.top;
    const int most = std::bit_cast<int>(place + guess.above + 0x1.8p23f) - 0x4b400000;
    const int least = std::max(std::bit_cast<int>(place + guess.below + 0x1.8p23f) - 0x4b400000, 0);
    const int bin = $bin;
    keys[i] = key;
    bins[i] = $is_inside ? bin : none;
})";

inline constexpr const char* settling_text = R"(
[](int bin, Key key) {
    $steps
        if (bin + step < thresholds.size() && key >= thresholds.unchecked(bin + step)) bin += step;
    return bin;
})";

// Bytes are counted by their value, and find their bins only when they are flushed.
inline constexpr const char* counting_bytes_text = R"(
[](nd::item<Rank> i, nd::out<int, Rank> bins, Keys keys, Counts counts, nd::in<T, Rank> source) {
    bins[i] = static_cast<std::uint8_t>(source[i]);
})";

// A count is two words, so that it needs no 64-bit atomics. An addition whose result is not wanted is faster.
inline constexpr const char* flushing_counts_text = R"(
[](int counted, std::uint32_t count, std::uint32_t, Counts counts) {
    const int bin = $bin;
    if (bin < 0) return;
    if (!may_carry)
        counts.unchecked(0, bin).fetch_add(count);
    else if (counts.unchecked(0, bin).fetch_add(count) > ~count)
        counts.unchecked(1, bin).fetch_add(1);
})";

inline operands settling(const histogram_table& table) {
    const int first_step = static_cast<int>(std::bit_floor(to_size(table.guess.reach())));
    const auto source = [&] {
        return fill(settling_text, {{"steps", first_step == 1 ? "const int step = 1;"
                                                              : "for (int step = first_step; step > 0; step /= 2)"}});
    };
    const operands step = value_parts(first_step);
    const capture captures[]{{"thresholds", table.entries}, {"first_step", step}};
    operands parts;
    append_builtin(parts, {"nd::histogram", source, first_step == 1 ? 0 : 1},
                   {type_of<int>, type_of<int>, *table.first.of}, captures);
    return parts;
}

/// Adds to `counts`. Both are on the device and do not overlap, and the source is not empty.
inline void count_elements(const queue& q, const operands& source, const histogram_table& table,
                           const operand& counts) {
    const type &element = *source[0].of, &word = type_of<std::uint32_t>;
    const bool has_bytes = element.size == 1;
    operand words = lane_view(counts, word, 0);
    words.rank = 2;
    words.shape.extent = shape_t::sizes(2, table.bins.count);
    words.shape.stride[1] = std::exchange(words.shape.stride[0], 1);

    const private_bins totals{has_bytes ? 256 : table.bins.count, word, codegen::bin_rule::count};
    const auto flushing = [&] {
        return fill(flushing_counts_text, {{"bin", has_bytes ? "table.unchecked(counted)" : "counted"}});
    };
    const operands flush =
        totals.flushed_by({"nd::histogram", flushing, has_bytes ? 1 : 0}, words,
                          {{"table", table.entries}, {"may_carry", value_parts(source[0].shape.size() > UINT32_MAX)}});
    const operand bins = bin_variable(type_of<int>, source[0]), keys = bin_variable(key_type(element), source[0]);
    const type& item = position_type(type_kind::item, source[0].rank);
    if (has_bytes)
        return totals.run(
            q,
            bind_kernel(
                {"nd::histogram", counting_bytes_text}, item,
                {{type_kind::out, bins}, {type_kind::out, keys}, {type_kind::atomic, words}, {type_kind::in, source}}),
            flush);
    const bool is_exact = table.guess.is_exact();
    const auto guessing = [&] {
        const bool is_integer = element.is_integer();
        return fill(guessing_text, {{"key", is_integer ? "distance" : "element"},
                                    {"bin", is_exact ? "most" : "least == most ? least : ~least"},
                                    {"is_inside", is_integer ? "key <= last" : "(key >= first) & (key <= last)"}});
    };
    totals.run(q,
               bind_kernel({"nd::histogram", guessing, is_exact ? 1 : 0}, item,
                           {{type_kind::out, bins},
                            {type_kind::out, keys},
                            {type_kind::atomic, words},
                            {type_kind::in, source},
                            {type_kind::in, table.first},
                            {type_kind::in, table.last},
                            {type_kind::in, value_parts(table.guess)},
                            {type_kind::in, value_parts(static_cast<int>(table.bins.count))}}),
               flush, is_exact ? operands{} : settling(table));
}

NDSAFE_DETAIL_ENTRY equal_bins checked_bins(index_t count, double low, double high) {
    if (count < 1 || count > max_histogram_bins)
        throw argument_error{text("nd::histogram needs from 1 to ", max_histogram_bins, " bins, but was given ", count,
                                  count < 1 ? "" : "; count into more with nd::scatter and nd::sum")};
    if (!is_finite(low) || !is_finite(high) || !is_finite(high - low) || !(low < high))
        throw argument_error{
            text("nd::histogram needs a range of finite width whose low end is below its high end, but was given ",
                 value_text(low), " to ", value_text(high))};
    return {count, low, high};
}

NDSAFE_DETAIL_ENTRY void write_histogram(const queue& q, const operands& source, const equal_bins& bins,
                                         const operand& destination) {
    if (destination.shape.size() != bins.count)
        throw argument_error{
            text("nd::histogram has ", bins.count, " bins, but the destination has extent ", extent_text(destination))};
    operands elements = on_device(q, source);
    if (has_repeats(elements)) elements = with_repeats_marked(elements);
    const bool is_direct = !is_host_view(destination) && !is_overwritten_by(elements, destination);
    const operand counts = is_direct ? destination : scratch_view(q, *destination.of, 1, destination.shape.extent);
    copy_device(q, repeated_value({1, counts.shape.extent}, value_parts(std::int64_t{0})), counts);
    if (elements[0].shape.size() > 0) {
        const submission work{q};
        const histogram_table& table = table_for(q, work, bins, *elements[0].of);
        if (!table.entries.empty()) count_elements(q, elements, table, counts);
    }
    if (!is_direct) copy_parts(q, {counts}, destination);
}

template <class Element, class Destination>
constexpr auto histogram_problem() {
    if constexpr (number<Element>)
        return destination_problem<std::int64_t, 1, Destination>();
    else
        return problem<refused::a_histogram_counts_real_numbers_so_map_the_elements_to_one<Element>>;
}

} // namespace detail

/// Counts the elements in each of `bins` equal parts of the range from `low` to `high`, as NumPy does. A bin holds its
/// lower edge, and the last one `high` too. NaN and elements outside the range are not counted. `destination` has a
/// `std::int64_t` for each bin. On the device it does not wait.
template <expression_like Source, viewable Destination>
void histogram(const queue& q, Source&& source, index_t bins, double low, double high, Destination&& destination) {
    if constexpr (detail::check<decltype(detail::histogram_problem<detail::element_of<Source>, Destination>())>::value)
        detail::write_histogram(q, detail::as_expression(source).parts(), detail::checked_bins(bins, low, high),
                                detail::destination_operand(destination));
}

/// The same as a new array.
template <expression_like Source>
array<std::int64_t> histogram(const queue& q, Source&& source, index_t bins, double low, double high) {
    array<std::int64_t> counts{q, extent<1>{detail::checked_bins(bins, low, high).count}, detail::uninitialized};
    ndsafe::histogram(q, source, bins, low, high, counts);
    return counts;
}

} // namespace ndsafe
