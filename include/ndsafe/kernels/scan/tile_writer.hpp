#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/scan/look_back.hpp>
#include <ndsafe/kernels/scan/step_writer.hpp>
#include <ndsafe/kernels/scan/tile_placement.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

// What scans, selections and segments share: a group finds its tile, totals it, looks back, and writes its results.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Neighbouring groups take neighbouring memory, and the tile before a group's own has a lower number.
inline constexpr const char* finding_tile = R"(
const int nd_rank = $rank, nd_member = nd_rank / $columns % $team;
const int nd_column = nd_rank % $columns, nd_stack = nd_rank / ($columns * $team);
const int nd_tiles = $tiles;
const $int nd_number = $number;
const int nd_own = $own;
const $int nd_line = $block * $lines + nd_stack * $columns + nd_column;
const bool nd_has_line = nd_line < $elements;
$int nd_rest = nd_line;
$coordinates
$type nd_carry, nd_before, nd_all;
$int nd_first;
int nd_length;
)";

inline constexpr const char* chain_of_tiles = R"(
for (int nd_tile = nd_own, nd_patience = $patience;; nd_patience = 0) {
    $pin
    int nd_next = nd_tile;
    nd_carry = $identity;
    $ready
    $total
    $look_back
    if (nd_next == nd_own) break;
    nd_tile = nd_next == nd_tile ? nd_own : nd_next;
    $forget_faults
    $barrier
}
)";

// That loop nearly always ends in its first turn, yet a compiler would keep in registers all that does not change in
// it.
inline constexpr const char* pinning_to_turn = R"(
int nd_unknown = nd_member;
asm volatile("" : "+r"(nd_unknown));
const int nd_member = nd_unknown;
)";

inline constexpr const char* bounds_of_tile = R"(
nd_first = ($int)nd_tile * $span;
nd_length = nd_has_line ? (int)min($end - nd_first, ($int)$span) : 0;
)";

// A load past the end of the tile takes its first elements again, so that no branch keeps the loads from overlapping.
inline constexpr const char* over_repeats = R"(
$unroll
for (int nd_repeat = 0; nd_repeat < $repeats; ++nd_repeat) {
    const int nd_start = (nd_repeat * $team + nd_member) * $lanes;
    const bool nd_is_within = nd_start + $lanes <= nd_length;
    $body
}
)";

inline constexpr const char* over_lanes_of_load = R"(
#pragma unroll
for (int nd_lane = 0; nd_lane < $count; ++nd_lane) {
    const int nd_place = nd_start + nd_lane;
    const long nd_$a = nd_first + (nd_is_within ? nd_start : 0) + nd_lane;
    $body
}
)";

inline constexpr const char* over_places = R"(
for (int nd_place = $from; nd_place < nd_length; ++nd_place) {
    const long nd_$a = nd_first + nd_place;
    $body
}
)";

class tile_writer : protected step_writer {
protected:
    tile_writer(const ir::program& lowered, const operands& all, const target& device, const tile_form& form)
        : step_writer{lowered, all, device, addressing_of(form, shape_t::sizes(form.group()))}, form_{form} {}

    /// `total` sets `nd_first` and `nd_length` for `nd_tile`. It leaves the tile's total in `nd_all`, and that of the
    /// runs before its own in `nd_before`. `results` may use those, and `nd_carry`. `is_wanted` can cut the look back
    /// short.
    generated_kernel around(const combination& totals, const std::string& total, std::string results,
                            const char* is_wanted = "true") {
        std::string body = find_tile(totals) + private_arrays_;
        if (form_.is_chained) {
            const std::string ready = ready_to_look_back(kernel_, form_),
                              looking = look_back(kernel_, form_, totals, is_wanted);
            // The group's own tile is the last that it reads, so its faults are noted again.
            body +=
                fill(chain_of_tiles, {{"patience", scan_policy::patience},
                                      {"identity", totals.identity},
                                      {"pin", kernel_.device.quirks.accepts_ptx ? pinning_to_turn : ""},
                                      {"ready", ready},
                                      {"total", total},
                                      {"look_back", looking},
                                      {"forget_faults", kernel_.fault_axes > 0 ? "nd_fault = (nd_fault_note){0};" : ""},
                                      {"barrier", barrier()}});
        } else {
            body += text("nd_carry = ", totals.identity, ";\n", braced("", "const int nd_tile = 0;\n" + total));
        }
        if (form_.posts_first(kernel_.device)) results = braced(text("if (!", only_posts(), ")"), results);
        generated_kernel made = finish_kernel(kernel_, body + results);
        made.may_skip_barriers = !form_.is_loop();
        return made;
    }

    /// Fills a piece of skeleton in which the holes of `along` are for the axis of the lines.
    std::string filled(const char* skeleton, std::initializer_list<hole> holes = {}) {
        return along(kernel_, form_.axis, skeleton, holes);
    }

    std::string plain_bounds() { return filled(bounds_of_tile, {{"span", form_.span()}}); }

    /// In place, one member may store where another has loaded.
    std::string barrier() const {
        return form_.is_loop()
                   ? ""
                   : text("barrier(CLK_LOCAL_MEM_FENCE", form_.has_aliases ? " | CLK_GLOBAL_MEM_FENCE" : "", ");\n");
    }

    /// Declares an array with a slot for each element of the group's tiles.
    void declare_slots(const std::string& type, index_t size, const char* name) {
        const index_t count = index_t{form_.lines} * form_.span();
        const std::string array = text(type, " ", name, "[", count, "] __attribute__((aligned(16)));");
        if (!form_.is_loop()) return kernel_.declare("local " + array, round_up(count * size, 16));
        private_arrays_ += array + '\n';
        kernel_.stack.add_variable(type_of<std::uint8_t>, count * size);
    }

    /// Declares `nd_slots`, each of which holds an `element` first and a `result` later.
    void declare_slots_of_steps() {
        kernel_.types.require(
            text("typedef union { ", element_type(), " element; ", result_type(), " result; } nd_slot;\n"));
        declare_slots("nd_slot", slot_bytes(kernel_.all), "nd_slots");
    }

    /// The subscript of the slot for a place within the work-item's tile.
    std::string slot(const std::string& place) const {
        if (form_.lines == 1) return text("[", place, "]");
        return text("[(nd_stack * ", form_.span(), " + ", place, ") * ", form_.columns, " + nd_column]");
    }

    /// Runs `body`, which reads the source, for each `nd_place` of the tile.
    std::string read_tile(const std::function<std::string()>& body) {
        return over_tile(0, element_position(kernel_.all), !form_.is_unrolled, body) + barrier();
    }

    /// The same for a body that writes the view at `destination`.
    std::string write_tile(std::size_t destination, const std::function<std::string()>& body) {
        return barrier() + over_tile(destination, destination + 1, true, body);
    }

    const tile_form& form_;

private:
    std::string only_posts() {
        return kernel_.input({argument::source::bytes, board_roles{kernel_.all}.only_posts}, type_of<bool>,
                             "only_posts");
    }

    std::string find_tile(const combination& totals) {
        std::string coordinates;
        const int last = form_.axis + 1 == form_.rank ? form_.rank - 2 : form_.rank - 1;
        for (int axis = 0; axis <= last; ++axis)
            if (axis != form_.axis)
                coordinates += along(kernel_, axis,
                                     axis == last ? "const long nd_$a = nd_rest;\n"
                                                  : "const long nd_$a = nd_rest % $end;\nnd_rest /= $end;\n");
        std::string number = along(kernel_, 0, "$first + ($int)$group_id(0)");
        // A CPU's threads each start with a range of groups, so tiles are handed out in the order of asking.
        if (const board_roles roles{kernel_.all}; kernel_.device.is_cpu)
            number = text("nd_tiles == 1", form_.posts_first(kernel_.device) ? " || !" + only_posts() : "", " ? ",
                          number, " : atomic_inc(", kernel_.pointer_to(roles.board), " + ",
                          kernel_.input({argument::source::bytes, roles.stamp}, type_of<std::uint32_t>, "stamp"), ")");
        const std::string blocks = along(kernel_, 1, "$parts");
        const bool is_across = form_.axis > 0;
        return along(kernel_, 0, finding_tile,
                     {{"rank", form_.is_loop() ? "0" : "get_local_id(0)"},
                      {"columns", form_.columns},
                      {"team", form_.team},
                      {"lines", form_.lines},
                      {"tiles", form_.is_chained ? along(kernel_, 0, "$parts") : "1"},
                      {"number", number},
                      {"own", form_.rank == 1 ? "nd_number"
                              : is_across     ? "nd_number / " + blocks
                                              : "nd_number % nd_tiles"},
                      {"block", form_.rank == 1 ? "0"
                                : is_across     ? "nd_number % " + blocks
                                                : "nd_number / nd_tiles"},
                      {"coordinates", coordinates},
                      {"type", totals.type}});
    }

    /// The views from `first` up to `end` move in strips. The elements that fill no whole load come last, singly.
    std::string over_tile(std::size_t first, std::size_t end, bool is_guarded,
                          const std::function<std::string()>& body) {
        if (form_.is_loop()) return filled(over_places, {{"from", 0}, {"body", body()}});
        const strip_shape strip{{.lanes = form_.lanes,
                                 .repeats = form_.run / form_.lanes,
                                 .is_preloaded = form_.is_unrolled,
                                 .has_aligned_memory = form_.has_aligned_memory}};
        const auto before = kernel_.stand_ins;
        for (std::size_t view = 0; view < kernel_.all.size(); ++view)
            if (view < first || view >= end) kernel_.stand_ins[view] = "(of another step)";
        const strip_moves moves = moves_of_strip(kernel_, strip, body);
        kernel_.stand_ins = before;

        const auto for_lanes = [&](int count, const std::string& lines) {
            return lines.empty() ? lines : filled(over_lanes_of_load, {{"count", count}, {"body", lines}});
        };
        const auto for_repeats = [&](const std::string& lines) {
            if (lines.empty()) return lines;
            return filled(over_repeats, {{"unroll", form_.is_unrolled ? "#pragma unroll" : "#pragma unroll 1"},
                                         {"repeats", strip.repeats},
                                         {"team", form_.team},
                                         {"lanes", form_.lanes},
                                         {"body", lines}});
        };
        const std::string loads = for_lanes(1, moves.loads);
        const std::string rest = for_lanes(form_.lanes, moves.body) + for_lanes(1, moves.stores);
        const std::string strips =
            braced(text("if (nd_length >= ", form_.lanes, ")"),
                   moves.declarations + (is_guarded ? for_repeats(braced("if (nd_is_within)", loads + rest))
                                                    : for_repeats(loads) + for_repeats(rest)));
        if (form_.lanes == 1) return strips;
        return strips + braced(text("if (nd_member == nd_length / ", form_.lanes, " % ", form_.team, ")"),
                               filled(over_places, {{"from", text("nd_length & -", form_.lanes)}, {"body", body()}}));
    }

    std::string private_arrays_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
