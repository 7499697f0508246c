#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/algorithm/position_text.hpp>
#include <ndsafe/algorithm/repeats.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/scan/roles.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/launch/nested_filters.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

// What scans, selections and reductions of segments share on the host. See `kernels/scan/` for their kernels.

namespace ndsafe::detail {

/// A source as a kernel can take it, once what has to be computed first has been enqueued.
inline operands ready_to_fuse(const queue& q, operands source) {
    source = on_device(q, std::move(source));
    if (has_nested_filters(source)) source = unnested(q, source, source[0].shape.size());
    return has_repeats(source) ? with_repeats_marked(source) : source;
}

/// Moves all elements of a source onto x, if it ignores its axes and each of its views is evenly spaced.
NDSAFE_DETAIL_COLD inline bool join_axes(const queue& q, operands& source) {
    const survey found = survey_of(q, items_of(source[0]), copy_kernel(source, stand_in_for(source[0])));
    const std::size_t first = 2; // after the copy's own function and destination
    const shape_t line = shape_t::sizes(source[0].shape.size());
    operands joined = source;
    for (std::size_t k = 0; k < joined.size() && found.ignores_axes; ++k) {
        if (!found.is_at_item(first + k)) continue;
        layout& shape = joined[k].shape;
        shape = joined[k].kind == operand_kind::view ? coalesced(shape) : layout::dense(line);
        if (shape.extent != line) return false;
    }
    if (found.ignores_axes) source = std::move(joined);
    return found.ignores_axes;
}

/// The elements of a source that is ready to fuse, along x alone and in their order. It may keep a higher rank.
inline operands as_one_line(const queue& q, operands source) {
    const operand root = source[0];
    if (root.shape.extent.product(1) == 1 || (root.shape.size() > 0 && join_axes(q, source))) return source;
    const auto lookup = [&] {
        std::string position;
        for (int axis = 0; axis < root.rank; ++axis)
            position += text(axis == 0 ? "" : ", ", numbered_coordinate("i.x()", "source.extent($n)", root.rank, axis));
        return text("[](nd::index<1> i) { return source(", position, "); }");
    };
    operands line =
        computed_view({"nd::reduce", lookup}, *root.of, {1, shape_t::sizes(root.shape.size())}, {{"source", source}});
    line[0].is_shifted = true;
    return line;
}

/// A view with the extent of `model`, which a kernel keeps in the variable `which`.
inline operand variable_like(const operand& model, const type& of, std::uint8_t which) {
    operand view = dense_view(of, model.rank, model.shape.extent);
    view.variable = which;
    return view;
}

/// The launch of a kernel that works in tiles. It adds the board to the operands.
class tiled_launch {
public:
    tiled_launch(const queue& q, const codegen::schedule& plan, operands given)
        : all{with_board(std::move(given))}, queue_{q}, launch_{q, plan, items_of(all[0]), all},
          plan_{launch_.prepare()} {
        if (plan_.words > std::min<index_t>(q.limits().max_allocation / word_bytes, INT32_MAX))
            throw limit_error{text(launch_.family().lowered.where, " of extent ", extent_text(all[0]), " needs ",
                                   plan_.words * word_bytes, " bytes of scratch, which is too much for \"", q.name(),
                                   "\"; work on smaller pieces")};
    }

    operands all; // views may still be given their memory

    const codegen::tile_plan& plan() const { return plan_; }

    void run() {
        launch_.prepare(); // other launches may have come between
        const codegen::board_roles roles{all};
        if (plan_.words > 0) attach_board(roles);
        for (index_t left = plan_.launches; left > 0; --left) {
            all[roles.only_posts].bytes[0] = static_cast<char>(left > 1);
            launch_.enqueue();
        }
    }

private:
    static constexpr index_t word_bytes = sizeof(std::uint32_t);

    static operands with_board(operands all) {
        all.push_back(dense_view(type_of<std::uint32_t>, 1, shape_t::all(1)));
        append_value(all, std::uint32_t{0});
        append_value(all, false);
        return all;
    }

    void attach_board(const codegen::board_roles& roles) {
        command_stream& stream = queue_.stream();
        const index_t bytes = plan_.words * word_bytes;
        const std::uint32_t stamp = stream.board.prepare(stream.context->native.get(), stream.native.get(), bytes,
                                                         std::min(bytes + bytes / 2, queue_.limits().max_allocation));
        std::memcpy(all[roles.stamp].bytes.data(), &stamp, sizeof stamp);
        board_.bytes = stream.board.bytes();
        board_.buffer = stream.board.buffer();
        board_.context = stream.context;
        all[roles.board].memory = borrowed(&board_);
    }

    const queue& queue_;
    pending_launch launch_;
    codegen::tile_plan plan_;
    storage board_;
};

} // namespace ndsafe::detail
