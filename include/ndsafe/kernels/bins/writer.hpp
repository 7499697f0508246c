#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/bins/placement.hpp>
#include <ndsafe/kernels/bins/totals.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* kernel_of_bins = R"(
const int nd_rank = $rank, nd_bins = (int)$bins;
$int nd_chunk = $first + ($int)$group_id(0);
$bounds
$turns
)";

inline constexpr const char* turns_of_windows = R"(
for (int nd_low = 0; nd_low < nd_bins; nd_low += $window) {
    $turn
    $barrier
}
)";

// Neighbouring work-items start merging at different copies, which lie in different banks.
inline constexpr const char* turn_of_bins = R"(
const int nd_used = $used;
for (int nd_k = nd_rank; nd_k < nd_used * $copies; nd_k += $group) {
    nd_totals[nd_k] = $identity;
    $clear
}
$barrier

$items
$barrier

for (int nd_line = nd_rank; nd_line < nd_used; nd_line += $group) {
    $word nd_total = $identity, nd_spill = 0;
    for (int nd_k = 0; nd_k < $copies; ++nd_k) {
        const int nd_place = nd_line * $copies + ((nd_line + nd_k) & ($copies - 1));
        const $word nd_copy = nd_totals[nd_place];
        $merge
    }
    const int nd_bin = $owner;
    if (nd_bin < nd_bins && (nd_total != $identity || nd_spill != 0)) {
        $flush
    }
}
)";

inline constexpr const char* bounds_of_chunk = R"(
const $int nd_from_$a = nd_chunk % $parts * $chunk, nd_to_$a = min(nd_from_$a + $chunk, $end);
nd_chunk /= $parts;
)";

inline constexpr const char* adding_to_cache = R"(
const int nd_line = nd_bin & ($capacity - 1);
int nd_owner = $owner;
if (nd_owner < 0) $claim;
if (nd_owner < 0 || nd_owner == nd_bin) {
    $add
} else if (nd_bin < nd_bins) {
    $flush
}
)";

/// What the writers of a kernel of bins have in common.
class bin_writer {
protected:
    /// `group` is the number of work-items that share the private bins.
    bin_writer(const ir::program& lowered, const operands& all, const target& device, const bin_form& form,
               index_t group)
        : kernel_{lowered, all, device, addressing_of(form, shape_t::sizes(group))}, table_{form.table},
          rule_{form.rule}, group_{group} {}

    /// The whole kernel, in which `items` runs those from `nd_from_x` up to `nd_to_x`, and so on.
    generated_kernel around(const std::string& items) {
        const std::string turn = turn_around(items);
        return finish_kernel(
            kernel_,
            along(kernel_, 0, kernel_of_bins,
                  {{"rank", is_shared() ? "(int)get_local_id(0)" : "0"},
                   {"bins", kernel_.input({argument::source::extent, roles_.totals}, type_of<index_t>, "bin_count")},
                   {"bounds", each_axis(kernel_, "", bounds_of_chunk)},
                   {"turns", table_.has_windows() ? fill(turns_of_windows,
                                                         {{"window", window()}, {"turn", turn}, {"barrier", barrier()}})
                                                  : turn}}));
    }

    std::string value_type() { return kernel_.types.name(*kernel_.all[bin_roles::value].of); }

    /// The statements with which the item at `nd_x` and so on leaves its bin and its value in these places.
    std::string item(const std::string& bin, const std::string& value) {
        kernel_.stand_ins[bin_roles::bin] = bin;
        kernel_.stand_ins[bin_roles::value] = value;
        const ir::body code = kernel_.specialise(static_cast<std::size_t>(bin_step::item), false);
        return body_printer{kernel_, code}.print_body().lines;
    }

    /// A copy of the bin `nd_bin` in the array `name`. Counting in bytes halves a GPU's work on the address.
    std::string total(const char* name, const std::string& copy) {
        if (table_.shortage != bin_shortage::none) return text(name, "[nd_line]");
        if (!is_shared()) return text(name, "[nd_bin * ", table_.copies, " + ", copy, "]");
        return text("*(local ", kernel_.types.name(word_), "*)((local uchar*)", name, " + (nd_bin * ",
                    table_.copies * word_.size, " + ", copy, " * ", word_.size, "))");
    }

    /// The statements that add `value` to a copy of the bin `nd_bin`.
    std::string add(const std::string& copy, const std::string& value) {
        std::string adding = totals_.add(total("nd_totals", copy), total("nd_spills", copy), value, is_shared());
        if (table_.has_windows()) // a CPU would often mispredict the test, and a GPU queue up for the spare total
            return text("const int nd_line = min((uint)(nd_bin - nd_low), ", window(), "u);\n",
                        is_shared() ? braced(text("if (nd_line < ", window(), ")"), adding) : adding);
        if (!table_.is_cache()) return adding;
        const std::string owner = "nd_owners[nd_line]";
        return fill(
            adding_to_cache,
            {{"capacity", table_.capacity},
             {"owner", is_shared() ? atomic_read(kernel_, type_of<int>, "local", owner) : owner},
             {"claim", is_shared() ? text("nd_owner = atomic_cmpxchg(&", owner, ", -1, nd_bin)") : owner + " = nd_bin"},
             {"add", adding},
             {"flush", flush(value, "0")}});
    }

    /// The statements that replace a guess in `bin` by the bin of `value`. There are none if no item guesses.
    std::string settle(const std::string& bin, const std::string& value) {
        if (roles_.settle == kernel_.all.size()) return {};
        const printed_region made = call(bin_step::settle, {text("(~", bin, ")"), value});
        return braced(text("if (", bin, " < 0)"), text(made.lines, bin, " = ", made.result.text, ";\n"));
    }

    kernel_text kernel_;
    const bin_table table_;
    const bin_rule rule_;
    const bin_roles roles_{kernel_.all};
    const type& word_ = *kernel_.all[roles_.totals].of;
    const bin_arithmetic totals_{kernel_, rule_, word_};

private:
    bool is_shared() const { return group_ > 1; }

    const char* barrier() const { return is_shared() ? "barrier(CLK_LOCAL_MEM_FENCE);" : ""; }
    index_t window() const { return table_.capacity - 1; }

    /// Clears the private bins, runs the items, and flushes.
    std::string turn_around(const std::string& items) {
        declare("nd_totals", word_);
        if (totals_.has_spill()) declare("nd_spills", word_);
        if (table_.is_cache()) declare("nd_owners", type_of<int>);
        const std::string merge = totals_.add("nd_total", "nd_spill", "nd_copy", false);
        const std::string in_window = text("nd_line < ", window(), " ? nd_low + nd_line : nd_bins");
        return fill(
            turn_of_bins,
            {{"used", table_.shortage == bin_shortage::none ? "nd_bins + 1" : text(table_.capacity)},
             {"copies", table_.copies},
             {"group", group_},
             {"word", kernel_.types.name(word_)},
             {"identity", totals_.identity()},
             {"clear", text(totals_.has_spill() ? "nd_spills[nd_k] = 0;\n" : "",
                            table_.is_cache() ? "nd_owners[nd_k] = -1;\n" : "")},
             {"barrier", barrier()},
             {"items", items},
             {"merge", merge + (totals_.has_spill() ? "nd_spill += nd_spills[nd_place];\n" : "")},
             {"owner", table_.is_cache() ? "nd_owners[nd_line]" : (table_.has_windows() ? in_window : "nd_line")},
             {"flush", flush("nd_total", "nd_spill")}});
    }

    void declare(const char* name, const type& of) {
        const index_t count = table_.capacity * table_.copies;
        kernel_.declare(text("local ", kernel_.types.name(of), " ", name, "[", count, "];"), count * of.size);
    }

    printed_region call(bin_step which, std::initializer_list<std::string> parameters) {
        const ir::body code = kernel_.specialise(static_cast<std::size_t>(which), false);
        return body_printer{kernel_, code, false}.print_body(parameters);
    }

    std::string flush(const std::string& total, const std::string& spill) {
        return call(bin_step::flush, {"nd_bin", total, spill}).lines;
    }

    const index_t group_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
