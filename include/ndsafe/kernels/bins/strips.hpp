#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/bins/writer.hpp>
#include <ndsafe/kernels/parts/strip.hpp>

#include <string>

// A kernel of bins on a GPU. A group walks through its chunk, each work-item a strip at a time. The work-items of a
// warp add to different copies of the bins, so equal values take no longer than random ones.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* binned_strips = R"(
const $int nd_stop_x = nd_to_x - (nd_to_x - nd_from_x) % $lanes;
$int nd_at_x = nd_from_x + $member * $lanes;
for (; nd_at_x + ($repeats - 1) * $step < nd_stop_x; nd_at_x += $repeats * $step) {
    $strip
}
for (; nd_at_x < nd_stop_x; nd_at_x += $step) {
    $single
}
$rest
)";

// Where an atomic addition is a loop, the work-items that meet at one bin would each go round it many times. So each
// *holds* one bin in registers, and gives it up for another only after a few values that went elsewhere.
inline constexpr const char* holding_a_bin = R"(
int nd_held = nd_bins, nd_patience = 0;
$word nd_held_total = 0, nd_held_spill = 0;
$items
{
    const int nd_bin = nd_held;
    $give_up_spill
    $give_up
}
)";

inline constexpr const char* adding_with_held_bin = R"(
if (nd_bin == nd_held) {
    $add_to_held
    nd_patience = 4;
} else {
    if (--nd_patience < 0) {
        const int nd_next = nd_bin;
        const $word nd_first = nd_value;
        nd_bin = nd_held;
        nd_value = nd_held_total;
        $give_up_spill
        nd_held = nd_next;
        nd_held_total = nd_first;
        nd_held_spill = 0;
    }
    $add
}
)";

class bin_strip_writer : bin_writer {
public:
    bin_strip_writer(const ir::program& lowered, const operands& all, const target& device, const bin_strip_form& form)
        : bin_writer{lowered, all, device, form, form.team.product()}, team_{form.team}, holds_bin_{form.holds_bin},
          strip_{form.strip, text(form.team[0] * form.strip.lanes)} {}

    generated_kernel write() {
        std::string row = along(kernel_, 0, binned_strips,
                                {{"lanes", strip_.lanes},
                                 {"member", member(0)},
                                 {"repeats", strip_.repeats},
                                 {"step", strip_.step},
                                 {"strip", strip(strip_.repeats)},
                                 {"single", strip(1)},
                                 {"rest", strip_.lanes > 1 ? rest_of_row() : ""}});
        for (int axis = 1; axis < kernel_.form.axes(); ++axis)
            row = braced(loop(axis, "nd_from_$a"), row);
        if (!holds_bin_) return around(row);
        return around(fill(holding_a_bin, {{"word", value_type()},
                                           {"items", row},
                                           {"give_up_spill", give_up_spill()},
                                           {"give_up", add(copy(), "nd_held_total")}}));
    }

private:
    /// The work-item's place in its team.
    std::string member(int axis) const {
        return text("(nd_rank / ", team_.product() / team_.product(axis), " & ", team_[axis] - 1, ")");
    }

    std::string loop(int axis, const std::string& from) {
        return along(kernel_, axis,
                     text("for ($int nd_at_$a = ", from, " + $member; nd_at_$a < nd_to_$a; nd_at_$a += $team)"),
                     {{"member", member(axis)}, {"team", team_[axis]}});
    }

    std::string copy() const { return text("(nd_rank & ", table_.copies - 1, ")"); }

    std::string give_up_spill() {
        if (!totals_.has_spill()) return {};
        return braced("if (nd_held_spill != 0)", totals_.update(total("nd_spills", copy()), "nd_held_spill", true));
    }

    std::string add_item() {
        std::string adding = add(copy(), rule_ == bin_rule::count ? "1u" : "nd_value");
        if (holds_bin_)
            adding = fill(adding_with_held_bin,
                          {{"word", value_type()},
                           {"add_to_held", totals_.add("nd_held_total", "nd_held_spill", "nd_value", false)},
                           {"give_up_spill", give_up_spill()},
                           {"add", adding}});
        return text("int nd_bin;\n", value_type(), " nd_value;\n", braced("", item("nd_bin", "nd_value")),
                    settle("nd_bin", "nd_value"), adding);
    }

    std::string strip(int repeats) {
        strip_shape shape = strip_;
        shape.repeats = repeats;
        return whole_strip(kernel_, shape, [&] { return add_item(); });
    }

    std::string rest_of_row() {
        return braced(loop(0, "nd_stop_x"), each_axis(kernel_, "", "const long nd_$a = nd_at_$a;\n") + add_item());
    }

    const shape_t team_;
    const bool holds_bin_;
    const strip_shape strip_;
};

inline generated_kernel write_kernel(const bin_strip_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return bin_strip_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const bin_strip_form& form) {
    return {{"bins in strips", true},
            {"bins in strips of aligned lanes", form.strip.lanes > 1 && !form.strip.is_unaligned},
            {"bins in strips of unaligned lanes", form.strip.is_unaligned},
            {"bins in strips of several rows", form.team.product(1) > 1},
            {"bins in strips in 64 bits", !form.is_narrow},
            {"bins in strips of one work-item", form.team.product() == 1},
            {"bins in strips with copies", form.table.copies > 1},
            {"bins in strips with a held bin", form.holds_bin},
            {"bins in strips with spills", form.rule == bin_rule::add_exactly},
            {"bins in strips with a cache", form.table.is_cache()},
            {"bins in strips with windows", form.table.has_windows()}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
