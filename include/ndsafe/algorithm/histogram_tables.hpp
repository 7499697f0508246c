#pragma once

#include <ndsafe/algorithm/histogram_edges.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/queue/submission.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <string>
#include <vector>

// What a device needs to find the bins of one type of element.

namespace ndsafe {

/// The most bins that a histogram can have.
inline constexpr index_t max_histogram_bins = index_t{1} << 20;

namespace detail {

/// A device compares *keys*. That of a floating element is the element. That of an integer is how far it lies above the
/// first threshold, wrapping round, so that one comparison finds those outside the range.
inline const type& key_type(const type& element) {
    if (is_floating_number(element)) return element.size == 8 ? type_of<double> : type_of<float>;
    return element.size == 8 ? type_of<std::uint64_t> : type_of<std::uint32_t>;
}

class histogram_table {
public:
    NDSAFE_DETAIL_COLD histogram_table(const queue& q, const equal_bins& wanted, const type& of)
        : bins{wanted}, element{of} {
        const number_line line{of};
        const std::vector<double> thresholds = thresholds_of(bins, line);
        if (thresholds.empty()) return;
        const double greatest = line.up_to(bins.high);
        if (of.size == 1) {
            entries = {constant_view(q, type_of<int>, bins_of_bytes(line, thresholds, greatest))};
            return;
        }
        const type& key = key_type(of);
        const auto bytes_of_key = [&](double x, double origin) {
            if (!line.is_integer) {
                const double finite = std::min(x, line.highest);
                return key.size == 8 ? bytes_of_value(finite) : bytes_of_value(static_cast<float>(finite));
            }
            const std::uint64_t distance = line.bits_of(x) - line.bits_of(origin);
            return key.size == 8 ? bytes_of_value(distance) : bytes_of_value(static_cast<std::uint32_t>(distance));
        };
        std::string keys;
        for (const double threshold : thresholds)
            keys += bytes_of_key(threshold, thresholds[0]);
        entries = {constant_view(q, key, std::move(keys))};
        first = {.of = &key, .bytes = bytes_of_key(thresholds[0], 0)};
        last = {.of = &key, .bytes = bytes_of_key(greatest, thresholds[0])};
        guess = guess_for(bins, line, thresholds);
    }

    equal_bins bins;
    type element;
    /// The keys of the thresholds, or for bytes the bin of each. It has no parts if no element is within the range.
    operands entries;
    operand first; // threshold, in the type of the keys
    operand last;  // key within the range
    bin_guess guess{};

private:
    template <class T>
    static std::string bytes_of_value(T value) {
        return {reinterpret_cast<const char*>(&value), sizeof value};
    }

    /// -1 stands for none.
    static std::string bins_of_bytes(const number_line& line, const std::vector<double>& thresholds, double greatest) {
        std::string found;
        for (int byte = 0; byte < 256; ++byte) {
            const double x = byte > line.highest && line.lowest < 0 ? byte - 256 : byte;
            const auto passed = std::upper_bound(thresholds.begin(), thresholds.end(), x) - thresholds.begin();
            found += bytes_of_value(x > greatest ? -1 : static_cast<int>(passed) - 1);
        }
        return found;
    }

    static operand constant_view(const queue& q, const type& of, std::string bytes) {
        return dense_view(of, 1, shape_t::sizes(std::ssize(bytes) / of.size),
                          constant_storage(q, bytes.data(), std::ssize(bytes)));
    }
};

/// The table from among those that the queue used last, or else a new one. It lasts as long as `work`.
inline const histogram_table& table_for(const queue& q, const submission& work, const equal_bins& bins,
                                        const type& element) {
    constexpr std::size_t most_tables = 8;
    auto& tables = cache_in<std::list<histogram_table>>(q.state().histogram_tables, work); // the last used first
    const auto serves = [&](const histogram_table& table) {
        return table.bins == bins && same_type(table.element, element);
    };
    if (const auto known = std::find_if(tables.begin(), tables.end(), serves); known != tables.end()) {
        tables.splice(tables.begin(), tables, known);
        return tables.front();
    }
    tables.emplace_front(q, bins, element);
    index_t kept_bins = 0;
    std::size_t kept = 0;
    tables.remove_if([&](const histogram_table& table) {
        kept_bins += table.bins.count;
        return ++kept > most_tables || kept_bins > max_histogram_bins;
    });
    return tables.front();
}

} // namespace detail

} // namespace ndsafe
