#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/map/strip_placement.hpp>
#include <ndsafe/kernels/parts/interior.hpp>
#include <ndsafe/kernels/parts/item_writer.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <string>

// An item kernel on a GPU. A work-item runs a strip of items: all at once if they are in the interior, else one by one.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// The strips of a row are shifted until their stores are aligned. Those that then stick out at its ends are loaded from
// further in, and store only their own lanes.
inline constexpr const char* realigned_strip = R"(
$origin
const long nd_x = 0;
$others
const $int nd_wanted_x = nd_at_x - (int)((size_t)($address) / sizeof *($address) % $lanes);
if (nd_wanted_x < $end$in_range) {
    const $int nd_at_x = max(min(nd_wanted_x, $end - $lanes), ($int)0);
    const uint nd_skew = nd_at_x - nd_wanted_x;
    $strip
}
)";

class strip_writer : item_writer {
public:
    strip_writer(const ir::program& lowered, const operands& all, const target& device, const strip_form& form)
        : item_writer{lowered, all, device, addressing_of(form)}, form_{form} {}

    generated_kernel write() {
        return finish_kernel(kernel_, form_.realigned == no_operand ? strips() : realigned_strips());
    }

private:
    std::string strips() {
        const std::string step =
            is_interleaved() ? along(kernel_, strip_.axis, text("((int)$get_local_size", lanes_along(strip_.axis), ")"))
                             : "1";
        const strip_shape strip{strip_, step};
        const std::string origin = origins();
        const std::string in_range = each_axis(kernel_, " && ", "($int)nd_$a < $end");

        const std::string fast = whole_strip(kernel_, strip, [&] { return item_body(true); });
        const bool has_edges = kernel_.has_edge();
        const std::string is_fast = has_edges ? is_strip_in_interior(kernel_, strip, "$end") : is_in_range(strip);
        if (!has_edges && strip_.lanes * strip_.repeats == 1)
            return text(origin, "\n", braced(text("if (", is_fast, ")"), fast));

        const std::string guarded = braced(text("if (", in_range, ")"), item_body(false));
        const std::string checked = over_strip(kernel_, strip, strip_.lanes, guarded, strip_.lanes == 1);
        return text(origin, "\n", interior_or_edge(is_fast, fast, checked));
    }

    std::string realigned_strips() {
        const std::string address = own_address(kernel_, form_.realigned);
        const std::string is_own = text("nd_skew + nd_lane < ", strip_.lanes);
        strip_shape shape{strip_};
        shape.is_own = is_own;
        const std::string strip = whole_strip(kernel_, shape, [&] {
            // Every lane is an item of the launch, so only printing would show that one has run twice.
            return braced(found_.prints ? text("if (", is_own, ")") : "", item_body(false));
        });
        return along(kernel_, 0, realigned_strip,
                     {{"origin", origins()},
                      {"others", each_axis(kernel_, "\n", "const long nd_$a = nd_at_$a;", 1)},
                      {"address", address},
                      {"lanes", strip_.lanes},
                      {"in_range", each_axis(kernel_, "", " && nd_at_$a < $end", 1)},
                      {"strip", strip}});
    }

    /// Whether a group takes its repeats as whole boxes, so that neighbouring work-items stay neighbours in memory.
    /// Otherwise a work-item's repeats are neighbours, and share a stencil's loads.
    bool is_interleaved() const { return strip_.axis == 0 || !found_.reads_coordinates; }

    std::string origins() {
        const std::string ids = unfolded_ids(kernel_);
        return ids + for_axes(form_.axes(), "\n", [&](int axis) { return strip_origin(axis); });
    }

    std::string strip_origin(int axis) {
        const bool is_repeated = axis == strip_.axis && strip_.repeats > 1;
        const char* const worker = !is_repeated ? "($int)$get_global_id"
                                   : is_interleaved()
                                       ? "(($int)$get_group_id * (int)$get_local_size * $repeats + (int)$get_local_id)"
                                       : "($int)$get_global_id * $repeats";
        return along(kernel_, axis, text("const $int nd_at_$a = $first + ", worker, lanes_along(axis), ";"),
                     {{"repeats", strip_.repeats}});
    }

    std::string lanes_along(int axis) const { return axis == 0 && strip_.lanes > 1 ? text(" * ", strip_.lanes) : ""; }

    std::string is_in_range(const strip_shape& strip) {
        return for_axes(form_.axes(), " &&\n    ",
                        [&](int axis) { return along(kernel_, axis, strip.last(axis) + " < $end"); });
    }

    const strip_form& form_;
    const strip_layout& strip_ = form_.strip;
};

inline generated_kernel write_kernel(const strip_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return strip_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const strip_form& form) {
    const strip_layout& strip = form.strip;
    const bool on_gpu = !form.is_spread;
    return {{"items spread over a CPU", form.is_spread},
            {"strips", on_gpu},
            {"strips on a folded grid", on_gpu && form.axes() > grid_rank},
            {"strips on a folded grid in 64 bits", on_gpu && form.axes() > grid_rank && !form.is_narrow},
            {"strips repeated beyond z", strip.repeats > 1 && strip.axis >= grid_rank},
            {"strips as one row", on_gpu && form.is_flat},
            {"strips in place", form.has_aliases && strip.is_preloaded},
            {"strips in 64 bits", on_gpu && !form.is_narrow},
            {"strips loaded first", strip.is_preloaded},
            {"strips of aligned lanes", strip.lanes > 1 && !strip.is_unaligned},
            {"strips of unaligned lanes", strip.is_unaligned},
            {"strips of lanes that share an element", form.has_broadcast && strip.lanes > 1},
            {"strips shifted to the output", form.realigned != no_operand},
            {"strips repeated along x", strip.repeats > 1 && strip.axis == 0},
            {"strips repeated across rows", strip.repeats > 1 && strip.axis > 0}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
