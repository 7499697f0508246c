#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/prefetch.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/transpose/block.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

// A CPU's block of one crossing view: an array in the order of the items, and the moves between it and memory.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Transposes squares of elements, several side by side in each vector. Each round interleaves the first half of the
// rows with the second. The last squares along each axis overlap those before them. Oclgrind's check for uninitialised
// values misreads such shuffles, and runs with ND_NO_SHUFFLES.
inline constexpr const char* block_squares = R"(
#if defined(__clang__) && !defined(ND_NO_SHUFFLES)
if ($width >= $lanes && $height >= $side) {
    typedef $lane nd_wide __attribute__((ext_vector_type($lanes), aligned(1), may_alias));
    typedef $lane nd_narrow __attribute__((ext_vector_type($side), aligned(1), may_alias));
    for (int nd_layer = 0; nd_layer < $layers; ++nd_layer)
        for (int nd_down = 0; nd_down < $height; nd_down += $side)
            for (int nd_across = 0; nd_across < $width; nd_across += $lanes) {
                const int nd_left = min(nd_across, $width - $lanes), nd_top = min(nd_down, $height - $side);
                nd_wide nd_rows[$side], nd_next[$side];
                $loads
                nd_each(nd_round, $rounds) {
                    nd_each(nd_k, $side / 2) {
                        const nd_wide nd_a = nd_rows[nd_k], nd_b = nd_rows[nd_k + $side / 2];
                        nd_next[2 * nd_k] = __builtin_shufflevector(nd_a, nd_b$low);
                        nd_next[2 * nd_k + 1] = __builtin_shufflevector(nd_a, nd_b$high);
                    }
                    nd_each(nd_k, $side) nd_rows[nd_k] = nd_next[nd_k];
                }
                $stores
            }
} else
#endif
{
    $otherwise
}
)";

class cached_block {
public:
    cached_block(kernel_text& kernel, const block_layout& block, std::size_t view, const view_usage& usage)
        : kernel_{kernel}, block_{block}, view_{view}, element_{*kernel.all[view].of},
          name_{kernel.fresh(usage.name + "_block")} {
        kernel.declare(text(kernel.types.name(element_), " ", name_, "[",
                            pitches_[block_.axes - 1] * block_.extent[block_.axes - 1], "] __attribute__((aligned(",
                            tuning::cache_line, ")));"));
        kernel.stand_ins[view] = text(
            name_, "[",
            for_axes(kernel.form.rank, " + ",
                     [&](int axis) { return text(along(kernel, axis, "(nd_$a - nd_from_$a) * "), pitches_[axis]); }),
            "]");
    }

    /// The lines that bring the block in from memory, or take it out.
    std::string move(bool is_inward) {
        const int dense = block_.order[0], inner = layout::dense(block_.extent).order()[0];
        const axis_order nesting = nesting_for(dense, dense == inner ? block_.order[1] : inner);
        std::string lines = move_volume(is_inward, dense, inner, nesting[2]);
        for (int place = 3; place < block_.axes; ++place)
            lines = loop_along(nesting[place], "", lines);
        return lines;
    }

private:
    /// The axes of `order` up to `middle` are dense in memory, and those from there up to `end` are dense in the array.
    struct plane {
        axis_order order;
        int middle, end;
    };

    /// The loops of a move, innermost first. The third axis is one that a short row carries on along, if there is one.
    axis_order nesting_for(int dense, int inner) const {
        if (block_.extent[dense] < 16 && block_.crossed_axes > 1 && block_.order[1] != inner)
            return order_starting({dense, inner, block_.order[1]});
        for (int axis = 0; axis < block_.axes; ++axis)
            if (axis != dense && axis != inner && block_.extent[axis] > 1) return order_starting({dense, inner, axis});
        return order_starting({dense, inner});
    }

    std::string loop_along(int axis, const char* pragma, const std::string& body) {
        return along(kernel_, axis,
                     "$pragma\nfor (long nd_into_$a = 0; nd_into_$a < nd_size_$a; ++nd_into_$a) {\n    $body\n}\n",
                     {{"pragma", pragma}, {"body", body}});
    }

    /// Moves the part of the block that lies along three of its axes.
    std::string move_volume(bool is_inward, int dense, int inner, int third) {
        std::string lines = move_singly(is_inward, dense, inner, third);
        if (!block_.has_dense_rows || dense == inner || element_.size > 8 ||
            !std::has_single_bit(to_size(element_.size)))
            return lines;
        // A short axis is made up with the third, where that carries straight on.
        plane cut{order_starting({dense, inner, third}), 1, 2};
        if (block_.extent[dense] < 16 && block_.crossed_axes > 1 && block_.order[1] == third)
            cut = {order_starting({dense, third, inner}), 2, 3};
        else if (block_.extent[inner] < 16 && block_.is_whole[inner] && inner < third && third < dense)
            cut.end = 3;
        const index_t width = block_.length(cut.order, cut.middle);
        const index_t shorter = std::min(width, block_.length(cut.order, cut.end) / width);
        const index_t line = tuning::cache_line / element_.size, side = std::min<index_t>(line, 16);
        if (shorter <= tuning::most_channels && shorter < side) return lines;
        const index_t small = std::min(side, power_of_two_within(shorter));
        lines = move_squares(is_inward, cut, small, small, lines);
        return !is_inward || line == small || width < line ? lines : move_squares(is_inward, cut, small, line, lines);
    }

    /// Rows that lie a large power of two apart would push each other out of the cache.
    shape_t spread_pitches() const {
        shape_t pitches = shape_t::all(1);
        for (int axis = 1; axis < block_.axes; ++axis) {
            pitches[axis] = pitches[axis - 1] * block_.extent[axis - 1];
            if (axis >= block_.row_axes && pitches[axis] * element_.size % (4 * tuning::cache_line) == 0 &&
                pitches[axis] > 16)
                pitches[axis] += tuning::cache_line / word_bytes(element_.size, tuning::cache_line);
        }
        return pitches;
    }

    /// The lanes that interleave the squares of two vectors, from lane `first` of each square on.
    static std::string interleaving(index_t side, index_t lanes, index_t first) {
        std::string mask;
        for (index_t k = 0; k < lanes; ++k)
            mask += text(", ", k / side * side + first + k % side / 2 + k % 2 * lanes);
        return mask;
    }

    std::string move_squares(bool is_inward, const plane& cut, index_t side, index_t lanes,
                             const std::string& otherwise) {
        kernel_.types.require("#define nd_each(k, count) _Pragma(\"unroll\") for (int k = 0; k < (count); ++k)\n");
        // Each row of a square in memory, or each of its columns from the `first` on.
        const auto each = [&](bool is_row, index_t first, const std::string& body) {
            const std::string into =
                unflattened(block_, cut.order, 0, cut.middle, is_row ? "nd_left" : text("nd_left + nd_k + ", first)) +
                unflattened(block_, cut.order, cut.middle, cut.end, is_row ? "nd_top + nd_k" : "nd_top") +
                unflattened(block_, cut.order, cut.end, 3, "nd_layer");
            return fill("nd_each(nd_k, $side) {\n    $into\n    $body\n}\n",
                        {{"side", side}, {"into", into}, {"body", body}});
        };
        const std::string in_memory = text("*(global nd_wide*)(", address(), ")"), in_array = "*(nd_narrow*)&" + slot();
        const std::string loads =
            each(true, 0, prefetch_line(kernel_, text(address(), " + ", block_.length(cut.order, cut.middle)))) +
            each(is_inward, 0, text("nd_rows[nd_k] = ", is_inward ? in_memory : in_array, ";"));
        std::string stores;
        for (index_t first = 0; first < lanes; first += side) {
            std::string square = "__builtin_shufflevector(nd_rows[nd_k], nd_rows[nd_k]";
            for (index_t k = first; k < first + side; ++k)
                square += text(", ", k);
            stores += each(!is_inward, first, text(is_inward ? in_array : in_memory, " = ", square, ");"));
        }
        const auto size = [&](int first, int end) {
            return first == end ? "1" : for_places(kernel_, cut.order, first, end, " * ", "nd_size_$a");
        };
        return fill(block_squares, {{"width", size(0, cut.middle)},
                                    {"height", size(cut.middle, cut.end)},
                                    {"layers", size(cut.end, 3)},
                                    {"lane", scalar_name(type_kind::unsigned_integer, element_.size)},
                                    {"lanes", lanes},
                                    {"side", side},
                                    {"rounds", std::countr_zero(to_size(side))},
                                    {"low", interleaving(side, lanes, 0)},
                                    {"high", interleaving(side, lanes, side / 2)},
                                    {"loads", loads},
                                    {"stores", stores},
                                    {"otherwise", otherwise}});
    }

    /// A constant where the form fixes it, so that loops over a few interleaved channels vectorise.
    std::string stride(int axis) {
        for (int place = 0; block_.has_dense_rows && place < block_.crossed_axes; ++place)
            if (block_.order[place] == axis) return text(block_.length(block_.order, place));
        return axis < kernel_.form.rank ? kernel_.stride_of(view_, axis) : "0";
    }

    std::string address() {
        const std::string corner = address_at(kernel_, view_, [](int /*axis*/) { return "nd_from_$a"; });
        return text(corner, " + ", for_axes(block_.axes, " + ", [&](int axis) {
                        return text("(long)nd_into_", axis_names[axis], " * ", stride(axis));
                    }));
    }

    std::string slot() const {
        return text(name_, "[",
                    for_axes(block_.axes, " + ",
                             [&](int axis) { return text("nd_into_", axis_names[axis], " * ", pitches_[axis]); }),
                    "]");
    }

    /// Unrolls a short axis within the loop along the other, which then vectorises. Any other loop would be turned into
    /// vector gathers, which are slower.
    std::string move_singly(bool is_inward, int dense, int inner, int third) {
        const auto is_short = [&](int axis) {
            return block_.is_whole[axis] && block_.extent[axis] <= tuning::most_channels;
        };
        const int first = is_short(dense) || !is_short(inner) ? dense : inner;
        const int second = dense == inner ? block_.order[1] : dense + inner - first;
        const bool is_vector = is_short(first) && block_.has_dense_rows &&
                               (second == dense || (block_.crossed_axes > 1 && second == block_.order[1]));
        std::string loops =
            is_inward ? text(slot(), " = *(", address(), ");") : text("*(", address(), ") = ", slot(), ";");
        if (!is_short(first) && first == dense) // prefetch for the next block
            loops.insert(0, prefetch_line(kernel_, text(address(), " + ", block_.extent[dense], " * ", stride(dense))));
        for (const int axis : {first, second, third}) {
            const char* const pragma = axis == first && is_short(first) ? "#pragma unroll"
                                       : is_vector                      ? ""
                                                                        : "#pragma clang loop vectorize(disable)";
            loops = loop_along(axis, pragma, loops);
        }
        return loops;
    }

    kernel_text& kernel_;
    const block_layout& block_;
    std::size_t view_;
    const type& element_;
    const shape_t pitches_ = spread_pitches();
    std::string name_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
