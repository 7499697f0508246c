#pragma once

#include <ndsafe/algorithm/gather.hpp>
#include <ndsafe/algorithm/map.hpp>
#include <ndsafe/algorithm/sorting/launches.hpp>
#include <ndsafe/algorithm/sorting/lines.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

// Sorts with their types erased. Values of one word move with their keys. For any other, and for elements that are
// sorted by a function, the keys take their positions with them, and the elements are then gathered from those.

namespace ndsafe::detail {

/// What a sort is asked for, beside its elements.
struct sort_options {
    const char* where = "nd::sort";
    bool is_descending = false;
    int axis = no_sort_axis;
    operands function{}; // that gives an element's key, unless it is its own

    operands keys_of(const operands& elements) const {
        return function.empty() ? elements : mapped(function, std::span{&elements, 1});
    }
};

inline bool moves_as_word(const operand& values) {
    const index_t size = values.of->size;
    return size <= 8 && std::has_single_bit(to_size(size)) && values.memory->alignment() >= size;
}

/// Sorts `keys`, and returns where each of them was within all the lines, `end_to_end`.
inline operand sort_with_positions(const queue& q, const sorted_lines& lines, const operand& keys, bool is_descending) {
    const type& position = lines.size() <= UINT32_MAX ? type_of<std::uint32_t> : type_of<std::uint64_t>;
    operand positions = lines.blank(q, position);
    const builtin own_position{"nd::sort", "[](nd::index<1> i) { return static_cast<T>(i.x()); }"};
    copy_parts(q, computed_view(own_position, position, {1, shape_t::sizes(lines.size())}, {}), end_to_end(positions));
    if (lines.length > 1) line_sort{q, keys, positions, lines.length, is_descending}.enqueue();
    return positions;
}

/// `views` are the keys and then any values, all of which suit the lines.
inline void sort_in_lines(const queue& q, const sorted_lines& lines, const lean_vector<operand>& views,
                          const sort_options& options) {
    const bool are_own_keys = options.function.empty(), has_values = views.size() > 1;
    if (are_own_keys && (!has_values || moves_as_word(views[1])))
        return line_sort{q, views[0], has_values ? views[1] : operand{}, lines.length, options.is_descending}.enqueue();

    // These copies come first, so that a lack of memory cannot part the keys from their values.
    const std::size_t first_gathered = are_own_keys ? 1 : 0;
    lean_vector<operand> unsorted;
    for (std::size_t k = first_gathered; k < views.size(); ++k)
        unsorted.push_back(end_to_end(lines.copy_of(q, {views[k]})));
    const operand keys = are_own_keys ? views[0] : lines.copy_of(q, options.keys_of({views[0]}));
    const operand positions = end_to_end(sort_with_positions(q, lines, keys, options.is_descending));
    for (std::size_t k = first_gathered; k < views.size(); ++k)
        copy_parts(q, gathered({unsorted[k - first_gathered]}, {positions}), end_to_end(views[k]));
}

inline void check_sorted_pair(const char* where, const operand& keys, const operand& values) {
    if (keys.shape.extent != values.shape.extent)
        throw argument_error{text(where, " needs a value for each key, but the keys have extent ", extent_text(keys),
                                  " and the values ", extent_text(values), "; slice or reshape one of them")};
    if (views_overlap(keys, values))
        throw argument_error{text(where, " is given keys that overlap its values; copy the keys to another array, or "
                                         "sort the values with nd::by and a function that gives each one's key")};
}

/// Sorts the first of `views`, and a second along with it.
NDSAFE_DETAIL_ENTRY void sort_views(const queue& q, const lean_vector<operand>& views, const sort_options& options) {
    if (views.size() > 1) check_sorted_pair(options.where, views[0], views[1]);
    for (const operand& view : views)
        for (const bool writes : {false, true})
            if (!is_host_view(view)) submission{q}.check_usable(*view.memory, writes);
    const sorted_lines lines{views[0], options.axis};
    if (lines.size() == 0 || lines.length == 1) return;

    // A copy to the host throws the fault of any earlier kernel, which must not come between the keys and the values.
    const bool has_host_view = std::any_of(views.begin(), views.end(), is_host_view);
    if (has_host_view) q.finish();
    lean_vector<operand> in_lines;
    for (const operand& view : views)
        in_lines.push_back(lines.suit(view) && !has_host_view ? view : lines.copy_of(q, {view}));
    sort_in_lines(q, lines, in_lines, options);
    if (has_host_view) q.finish();
    for (std::size_t k = 0; k < views.size(); ++k)
        if (in_lines[k].memory != views[k].memory) copy_parts(q, {in_lines[k]}, views[k]);
}

/// Fills a dense array with the positions, each within its line, that put the elements of `source` in order.
NDSAFE_DETAIL_ENTRY void sort_positions(const queue& q, const operands& source, const sort_options& options,
                                        operand destination) {
    const sorted_lines lines{source[0], options.axis};
    if (lines.size() == 0) return;
    const operand positions =
        sort_with_positions(q, lines, lines.copy_of(q, options.keys_of(source)), options.is_descending);
    const bool is_narrow = positions.of->size == 4;
    const operands length = is_narrow ? value_parts(static_cast<std::uint32_t>(lines.length))
                                      : value_parts(static_cast<std::uint64_t>(lines.length));
    const builtin within_line{"nd::arg_sort",
                              "[](nd::index<Rank> i) { return static_cast<T>(positions[i] % length); }"};
    destination.rank = positions.rank;
    destination.shape = layout::dense(positions.shape.extent);
    copy_parts(q,
               computed_view(within_line, type_of<index_t>, domain_of(source),
                             {{"positions", {positions}}, {"length", length}}),
               destination);
}

} // namespace ndsafe::detail
