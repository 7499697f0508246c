#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/parts/lower_element.hpp>
#include <ndsafe/kernels/scan/prefixes.hpp>
#include <ndsafe/kernels/scan/segments.hpp>
#include <ndsafe/kernels/scan/selection.hpp>
#include <ndsafe/kernels/scan/walk.hpp>

#include <cstddef>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// Puts together the program of a kernel that works along lines. See `step_writer.hpp` for its bodies.
class line_program {
public:
    line_program(const char* where, const operands& all, const launch_shape& shape, const target& device)
        : where_{where}, all_{all}, rank_{shape.range.rank}, device_{device}, made_{where, {}, {}} {
        add_move(0, element_position(all));
    }

    line_program& add_move(std::size_t from, std::size_t to) {
        return add(lower_element(where_, all_, from, to, rank_, device_.has_doubles));
    }

    line_program& add_steps() {
        for (std::size_t k = first_step_body; k < writing_body; ++k)
            add(lower_step(all_, rank_, device_.has_doubles, static_cast<reduction_step>(k - first_step_body),
                           element_position(all_)));
        return *this;
    }

    /// A view that only the skeleton touches.
    line_program& add_view(std::size_t position, const char* name, bool is_read, bool is_written) {
        made_.found.views[position] = {
            .name = name, .is_read = is_read, .is_written = is_written, .is_only_at_item = false};
        return *this;
    }

    line_program& add_board() { return add_view(board_roles{all_}.board, "board", true, true); }

    /// The survey speaks of memory.
    ir::program done() {
        for (std::size_t k = 0; k < all_.size(); ++k)
            if (all_[k].variable != 0) made_.found.views[k] = {};
        return std::move(made_);
    }

private:
    line_program& add(ir::body code) {
        ir::add_body(made_, std::move(code), kernel_text::purpose_on(device_), all_);
        return *this;
    }

    const char* where_;
    const operands& all_;
    int rank_;
    const target& device_;
    ir::program made_;
};

template <bool HasBoard>
ir::program lower_scan(const operands& all, const launch_shape& shape, const target& device) {
    const scan_roles roles{all};
    line_program program{value_at<bool>(all, roles.is_exclusive) ? "nd::exclusive_scan" : "nd::inclusive_scan", all,
                         shape, device};
    program.add_steps().add_move(steps_of(all).results, roles.destination);
    return (HasBoard ? program.add_board() : program).done();
}

inline placement place_scan(const situation& s) {
    const int axis = value_at<int>(s.all, scan_roles{s.all}.axis);
    return place_tiles<prefix_form>(s, {.axis = axis,
                                        .length = s.shape.range.extent[axis],
                                        .slot_bytes = slot_bytes(s.all),
                                        .total_bytes = s.all[steps_of(s.all).identity].of->size,
                                        .strip_views = scan_roles{s.all}.axis});
}

inline ir::program lower_selection(const operands& all, const launch_shape& shape, const target& device) {
    const selection_roles roles{all};
    return line_program{"nd::copy_if", all, shape, device}
        .add_view(roles.destination, "destination", false, true)
        .add_view(roles.count, "count", false, true)
        .add_board()
        .done();
}

inline placement place_selection(const situation& s) {
    return place_tiles<selection_form>(s, {.length = s.shape.range.extent[0],
                                           .slot_bytes = s.all[0].of->fields[0].of->size,
                                           .flag_bytes = 1,
                                           .total_bytes = sizeof(index_t),
                                           .strip_views = element_position(s.all)});
}

inline ir::program lower_segments(const operands& all, const launch_shape& shape, const target& device) {
    const segment_roles roles{all};
    return line_program{"nd::reduce", all, shape, device}
        .add_steps()
        .add_view(roles.destination, "destination", false, true)
        .add_view(roles.offsets, "offsets", true, false)
        .add_view(roles.starts, "starts", true, false)
        .add_board()
        .done();
}

inline placement place_segments(const situation& s) {
    const index_t length = s.shape.range.extent[0] + s.all[segment_roles{s.all}.destination].shape.size();
    situation merged = s;
    merged.may_narrow &= length < index_t{1} << 30;
    return place_tiles<segment_form>(
        merged,
        {.length = length, .slot_bytes = slot_bytes(s.all), .flag_bytes = 1, .total_bytes = open_total_bytes(s.all)});
}

NDSAFE_DETAIL_ENTRY_DATA schedule scan_schedule{lower_scan<true>, place_scan, traits_of_all<prefix_form>};
NDSAFE_DETAIL_ENTRY_DATA schedule walk_schedule{lower_scan<false>, place_walk, traits_of_all<walk_form>};
NDSAFE_DETAIL_ENTRY_DATA schedule selection_schedule{lower_selection, place_selection, traits_of_all<selection_form>};
NDSAFE_DETAIL_ENTRY_DATA schedule segment_schedule{lower_segments, place_segments, traits_of_all<segment_form>};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
