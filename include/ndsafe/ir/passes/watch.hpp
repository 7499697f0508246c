#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/races/access_rewriter.hpp>
#include <ndsafe/ir/passes/races/cells.hpp>
#include <ndsafe/ir/watch_words.hpp>

#include <cstdint>
#include <string>

// Makes a kernel watch for races. Each scalar of a subject has a *cell* in a table of owners, which each access
// updates; watch_words.hpp says what a cell holds. The cells of all subjects are numbered in one run, and the table
// holds a *window* of them. For a launch that touches few of many cells, the table is a hash table instead.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class watch_writer : access_rewriter {
public:
    watch_writer(body& watched, const watch_request& request)
        : access_rewriter{watched, request}, is_update_{find_updates(watched)}, watchers_{watched} {
        const lean_vector<subject>& subjects = request.subjects;
        for (std::size_t k = 0; k < subjects.size(); ++k) {
            words_.push_back(words_in_cell(code, subjects[k], is_update_));
            for (const id access : subjects[k].accesses)
                watchers_[access].push_back(k);
        }
        const ids steps = std::exchange(code.root.steps, {});
        if (code.has_groups()) phases_ = add({.code = opcode::variable, .of = &word, .name = "phases"});
        only_if(request.is_screened ? is_doubted() : id::none, [&] { rewrite(steps); });
    }

private:
    /// Who makes the accesses at hand, among those with whom they could race.
    struct party {
        ids position{}, sizes{};
        ids origin{}; // what is added to the position to name an item of a group
        fault_kind kind = fault_kind::race_of_items;
    };

    id is_doubted() {
        const id doubt = word_of(watch_operand::doubt, number(0));
        code[doubt].set(mark::read_only);
        return binary(operation::equal, value_of(doubt), given(watch_operand::stamps, doubt_stamp, "doubt_stamp"));
    }

    id laid_out(int place, std::string name) { return given(watch_operand::layout, place, std::move(name)); }

    void rewrite(const ids& steps) {
        for (const id which : steps) {
            instruction& step = code[which];
            if (step.code == opcode::counter) member_.position.push_back(which);
            if (step.code == opcode::at_item) item_ = step.operands;
            const bool has_members = step.code == opcode::for_items || step.code == opcode::for_indices;
            if (has_members) start_phase(step);
            for (region& inner : step.regions)
                inner.steps = statements([&] { rewrite(inner.steps); }).steps;
            is_in_phase_ &= !has_members;
            const bool is_watched = !watchers_[which].empty() && !(step.writes() && is_update_[which]);
            if (is_watched && step.writes()) watch(which);
            // After a screen, the kernel has had its effects. Otherwise it runs once for each window, but prints only
            // once.
            const bool prints = step.code == opcode::print;
            const bool stores = step.writes() && code[code.whole_of(step.operands[0])].code == opcode::element;
            if (!request_.is_screened || !(prints || stores))
                only_if(prints ? is_first_window() : id::none, [&] { current().steps.push_back(which); });
            if (is_watched && !step.writes()) watch(which); // so that the two reads from memory overlap
        }
    }

    id is_first_window() {
        return binary(operation::equal, laid_out(watch_layout::window_start, "window_start"), number(0));
    }

    void start_phase(const instruction& phase) {
        const id count = plus(add({opcode::load, &word, {phases_}}), number(1));
        add({.code = opcode::store, .operands = {phases_, count}});
        phase_stamp_ = binary(operation::shift_left, binary(operation::bit_and, count, number(watch_word::most_phases)),
                              number(watch_word::phase_shift));
        is_in_phase_ = true;
        member_ = {.kind = phase.code == opcode::for_items ? fault_kind::race_in_phase : fault_kind::race_of_indices};
        if (phase.code == opcode::for_indices) member_.sizes = {phase.operands.begin(), phase.operands.end() - 1};
        for (int axis = 0; phase.code == opcode::for_items && axis < std::ssize(unit_); ++axis)
            member_.origin.push_back(times(unit_[to_size(axis)], member_.sizes.push_back(number(code.group[axis]))));
    }

    party unit() {
        party whole{unit_, {}, {}, code.has_groups() ? fault_kind::race_of_groups : fault_kind::race_of_items};
        for (int axis = 0; axis < std::ssize(unit_); ++axis)
            whole.sizes.push_back(laid_out(watch_layout::units + axis, text("units_", axis_names[axis])));
        return whole;
    }

    /// How many positions come before this one, x fastest.
    id numbered(const ids& position, const ids& sizes) {
        id all = convert(position.back(), word);
        for (std::size_t axis = position.size() - 1; axis-- > 0;)
            all = plus(times(all, sizes[axis]), position[axis]);
        return all;
    }

    /// Each group has cells of its own for a `shared`.
    id number_of_element(const subject& of, const ids& coordinates) {
        ids sizes;
        for (int axis = 0; axis < std::ssize(coordinates); ++axis)
            sizes.push_back(of.tile != id::none ? number(code[of.tile].of->shape[axis])
                                                : add({.code = opcode::argument,
                                                       .of = &type_of<index_t>,
                                                       .name = text(of.name, "_extent_", axis_names[axis]),
                                                       .source = {argument::source::extent, of.view, axis}}));
        const id element = numbered(coordinates, sizes);
        if (of.tile == id::none) return element;
        return plus(times(numbered(unit_, unit().sizes), number(code[of.tile].of->shape.product())), element);
    }

    id first_scalar_of(id place, id element_number) {
        const instruction& part = code[place];
        if (place == element_of(code, place)) return times(element_number, number(scalars_in(*part.of)));
        const id whole = first_scalar_of(part.operands[0], element_number);
        return plus(whole, part.code == opcode::lane
                               ? times(part.operands[1], number(scalars_in(*part.of)))
                               : number(scalars_before(type_of_value(part.operands[0]), part.axis())));
    }

    void watch(id access) {
        const auto watch_all = [&] {
            only_if(guards_of(code[access].operands[0]), [&] {
                for (const std::size_t k : watchers_[access])
                    watch(access, k);
            });
        };
        if (!code.has_groups() || is_in_phase_) return watch_all();
        // Every work-item of a GPU runs the code outside the phases, but just one runs a phase of one index.
        add({.code = opcode::for_indices, .operands = {index(1), index(1)}, .regions = {statements(watch_all)}});
    }

    void watch(id access, std::size_t which) {
        const subject& of = request_.subjects[which];
        const instruction& step = code[access];
        const id place = step.operands[0];
        const ids coordinates = coordinates_of(element_of(code, place), code.has_groups() ? item_ : unit_);
        const party self = of.between == rivals::units ? unit() : member_;
        const watch_word format{of.between == rivals::members};
        const id launch = given(watch_operand::stamps, launch_stamp, "stamp");
        const id stamp = of.between == rivals::units ? launch : plus(launch, phase_stamp_);
        const id name = binary(operation::bit_and, numbered(self.position, self.sizes), number(format.most_owners()));
        const std::uint64_t flags =
            (step.writes() ? 0 : watch_word::read) | (step.writes() || is_update_[access] ? watch_word::written : 0);
        const id mine = plus(plus(stamp, times(name, number(1U << watch_word::owner_shift))), number(flags));
        const id start =
            binary(operation::subtract,
                   laid_out(watch_layout::subject_starts + static_cast<int>(which), text(of.name, "_cells")),
                   laid_out(watch_layout::window_start, "window_start"));

        const auto watch_scalar = [&](const ids& scalar, id scalar_number) {
            id cell = plus(start, times(scalar_number, number(words_[which])));
            const id size = laid_out(watch_layout::window_size, "window_size");
            if (request_.is_hashed) {
                cell = update(number(0), plus(launch, cell), watch_word::find_function);
                code[cell].operands.push_back(size);
            }
            only_if(request_.is_hashed ? id::none : binary(operation::less, cell, size), [&] {
                const id state = step.writes() ? with_value(mine, value_of(scalar[0]), cell, stamp, format) : mine;
                report(update(plus(cell, number(1)), state, format.claim_function()), of, coordinates, self);
            });
        };
        for_each_scalar({step.operands.back()}, first_scalar_of(place, number_of_element(of, coordinates)),
                        watch_scalar);
    }

    /// Applies a function of watch_words.hpp, or else `maximum`, to a word of the table.
    id update(id position, id operand, std::string_view function = {}) {
        const id place = word_of(watch_operand::owners, position);
        return add({.code = opcode::atomic_update,
                    .of = &word,
                    .operands = {place, operand},
                    .op = function.empty() ? operation::maximum : operation::none,
                    .spelling = function});
    }

    /// Leaves a value in a cell, and flags `state` if the one before was different.
    id with_value(id state, id value, id cell, id stamp, const watch_word& format) {
        const id bits = bits_of(value);
        for (index_t piece = 0; 4 * piece < type_of_value(value).size; ++piece) {
            const id part = piece == 0 ? binary(operation::bit_and, bits, number(UINT32_MAX))
                                       : binary(operation::shift_right, bits, number(32));
            state = binary(operation::bit_or, state,
                           update(plus(cell, number(2 + piece)), plus(stamp, part), format.compare_function()));
        }
        return state;
    }

    void report(id outcome, const subject& of, const ids& element, const party& self) {
        only_if(binary(operation::not_equal, outcome, number(watch_word::alone)), [&] {
            update(number(0), given(watch_operand::stamps, launch_stamp, "stamp"));
            const id is_named = binary(operation::greater_equal, outcome, number(watch_word::race_with));
            id rest = binary(operation::subtract, outcome, number(watch_word::race_with));
            ids shown[2];
            for (std::size_t axis = 0; axis < self.sizes.size(); ++axis) {
                const id size = convert(self.sizes[axis], word);
                const id origin = self.origin.empty() ? number(0) : self.origin[axis];
                const id rival = convert(plus(origin, binary(operation::remainder, rest, size)), type_of<index_t>);
                shown[0].push_back(convert(plus(origin, self.position[axis]), type_of<index_t>));
                shown[1].push_back(select(is_named, rival, index(-1)));
                rest = binary(operation::divide, rest, size);
            }
            check_race(binary(operation::equal, outcome, number(watch_word::in_agreement)), self.kind, of, element,
                       shown[0], shown[1]);
        });
    }

    const table<bool> is_update_;
    table<lean_vector<std::size_t>> watchers_; // for each access, its subjects
    lean_vector<index_t> words_;               // for each subject

    id phases_ = id::none, phase_stamp_ = id::none;
    bool is_in_phase_ = false;
    party member_;
    ids item_;
};

/// Has a lowered body watch some subjects. If it `is_screened`, it does nothing unless a second look has raised a
/// doubt.
inline body watch_for_races(body code, const watch_request& request) {
    const watch_writer written{code, request};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
