#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>

// The kernels of a sort take only dense lines that follow one another. Any other view is copied to such lines and back.

namespace ndsafe::detail {

/// In place of an axis: all the elements are one sequence, x fastest.
inline constexpr int no_sort_axis = -1;

/// The lines of an extent along one axis, or all of it as one line.
class sorted_lines {
public:
    sorted_lines(const operand& model, int axis)
        : length{axis == no_sort_axis ? model.shape.size() : model.shape.extent[axis]}, rank_{model.rank},
          shape_{layout::dense(model.shape.extent)} {
        if (axis == no_sort_axis) return;
        for (int earlier = 0; earlier < axis; ++earlier)
            shape_.stride[earlier] *= length;
        shape_.stride[axis] = 1;
    }

    const index_t length;

    index_t size() const { return shape_.size(); }

    /// Whether the kernels can take a view of this extent as it is.
    bool suit(const operand& view) const { return !is_off_device(view) && view.shape.steps_like(shape_); }

    /// Scratch that they can take, with unspecified contents.
    operand blank(const queue& q, const type& of) const {
        operand view = dense_view(of, rank_, shape_.extent, allocate_workspace(q, bytes_of(size(), of.size)));
        view.shape = shape_;
        return view;
    }

    /// The same with the elements of an expression.
    operand copy_of(const queue& q, const operands& source) const {
        operand view = blank(q, *source[0].of);
        copy_parts(q, source, view);
        return view;
    }

private:
    int rank_;
    layout shape_;
};

/// The elements of such lines along one axis, in the order of their memory.
inline operand end_to_end(operand lines) {
    lines.rank = 1;
    lines.shape = {lines.shape.offset, shape_t::sizes(lines.shape.size())};
    return lines;
}

} // namespace ndsafe::detail
