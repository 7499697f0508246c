#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builder.hpp>
#include <ndsafe/ir/passes/races/subjects.hpp>

#include <cstdint>
#include <string>
#include <utility>

// What the two ways of watching for races have in common: going through the scalars of an access, and reporting a race.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// The operands that a kernel which looks for races takes after its own.
enum class watch_operand : std::uint8_t {
    owners, // the table: a flag, then the window
    doubt,  // one word, in which a screen leaves its stamp
    stamps, // 64-bit numbers, at the two places below
    layout, // the same, at the places of `watch_layout`
};

inline constexpr std::size_t watch_operand_count = 4;
inline constexpr int launch_stamp = 0, doubt_stamp = 1;

struct watch_layout {
    static constexpr int window_start = 0, window_size = 1, units = 2, subject_starts = units + max_rank;
};

struct watch_request {
    lean_vector<subject> subjects;
    std::size_t first_operand; // of the `watch_operand`s
    std::string where;
    bool is_screened = false; // a second look says only whether the table of owners has to be consulted
    bool is_hashed = false;   // the table of owners
};

inline index_t scalars_in(const type& of) {
    if (of.kind != type_kind::structure) return of.is_scalar() ? 1 : of.count * scalars_in(*of.element);
    index_t count = 0;
    for (int k = 0; k < of.count; ++k)
        count += scalars_in(*of.fields[k].of);
    return count;
}

/// How many scalars come before one member of a struct.
inline index_t scalars_before(const type& structure, int member) {
    index_t count = 0;
    for (int k = 0; k < member; ++k)
        count += scalars_in(*structure.fields[k].of);
    return count;
}

class access_rewriter : public builder {
protected:
    /// All its arithmetic is in this type, which cannot overflow.
    static constexpr const type& word = type_of<std::uint64_t>;

    access_rewriter(body& rewritten, const watch_request& request)
        : builder{rewritten, rewritten.root}, request_{request}, unit_{positions_in(rewritten)} {
        code.view_names.resize(position_of(watch_operand::stamps));
        code.view_names[position_of(watch_operand::owners)] = "owners";
        code.view_names[position_of(watch_operand::doubt)] = "doubt";
    }

    id given(watch_operand which, int place, std::string name) {
        const argument source{argument::source::bytes, position_of(which), place};
        return add({.code = opcode::argument, .of = &word, .name = std::move(name), .source = source});
    }

    id word_of(watch_operand view, id position) {
        return add({.code = opcode::element,
                    .of = &word,
                    .operands = {convert(position, type_of<index_t>)},
                    .name = code.view_names[position_of(view)],
                    .view = position_of(view)});
    }

    id number(wide value) { return integer(word, value); }
    id plus(id a, id b) { return binary(operation::add, a, convert(b, word)); }
    id times(id a, id b) { return binary(operation::multiply, convert(a, word), convert(b, word)); }

    template <class Write>
    region statements(Write write) {
        return nest([&] { return write(), id::none; });
    }

    /// Does what `write` adds only if `condition` holds, if there is one.
    template <class Write>
    void only_if(id condition, Write write) {
        if (condition == id::none) return write();
        branch(condition, statements(write));
    }

    /// Whether every check on the way to a place has passed, or none if it has none.
    id guards_of(id place) {
        const instruction& part = code[place];
        if (!part.is_address()) return id::none;
        return both(part.code == opcode::element ? id::none : guards_of(part.operands[0]), part.guard);
    }

    /// The coordinates of an `element` or a `slot`, where `item` is whose own element is meant.
    ids coordinates_of(id element, const ids& item) const {
        const instruction& place = code[element];
        if (place.is(mark::own)) return item;
        return {place.operands.begin() + (place.code == opcode::slot ? 1 : 0), place.operands.end()};
    }

    /// Reads a part of a value or of memory. Anything else is a value already.
    id value_of(id part) { return code[part].is_address() ? add({opcode::load, code[part].of, {part}}) : part; }

    id bits_of(id value) {
        const type& of = type_of_value(value);
        const type& bits = of.size == 8 ? word : type_of<std::uint32_t>;
        return convert(convert(of.kind == type_kind::floating ? add({opcode::bit_cast, &bits, {value}}) : value, bits),
                       word);
    }

    /// Calls `visit` with the same scalar of each of some places or values of one type, and with its number, counted
    /// from `first`. It leaves padding out.
    template <class Visit>
    void for_each_scalar(const ids& wholes, id first, const Visit& visit) {
        const type& of = type_of_value(wholes[0]);
        if (of.is_scalar()) return visit(wholes, first);
        const auto visit_part = [&](const instruction& part, id before) {
            ids parts;
            for (const id whole : wholes) {
                ids& operands = code[parts.push_back(add(part))].operands;
                operands.insert(operands.begin(), whole);
            }
            for_each_scalar(parts, plus(first, before), visit);
        };
        for (int k = 0; of.kind == type_kind::structure && k < of.count; ++k)
            visit_part({.code = opcode::member, .of = of.fields[k].of, .number = k}, number(scalars_before(of, k)));
        if (of.kind == type_kind::structure) return;

        const id counter = add({.code = opcode::variable, .of = &type_of<index_t>, .name = "scalar"});
        const auto count = [&] { return add({opcode::load, &type_of<index_t>, {counter}}); };
        instruction loop{opcode::loop};
        loop.regions.push_back(nest([&] { return binary(operation::less, count(), index(of.count)); }));
        loop.regions.push_back(statements([&] {
            const id k = count();
            visit_part({opcode::lane, of.element, {k}}, times(k, number(scalars_in(*of.element))));
        }));
        loop.regions.push_back(statements([&] {
            add({.code = opcode::store, .operands = {counter, binary(operation::add, count(), index(1))}});
        }));
        add(std::move(loop));
    }

    /// Notes a race on an element unless `is_safe`. The first coordinate of `rival` is negative if it is not known.
    void check_race(id is_safe, fault_kind kind, const subject& on, const ids& element, const ids& self,
                    const ids& rival) {
        instruction made{
            .code = opcode::check, .of = &type_of<bool>, .operands = {is_safe}, .number = code.sites.size()};
        code.sites.push_back(
            {kind, request_.where, on.name, static_cast<int>(element.size()), static_cast<int>(self.size())});
        for (const ids& shown : {element, self, rival})
            made.operands.append(shown.begin(), shown.end());
        add(std::move(made));
    }

    const watch_request& request_;
    const ids unit_;

private:
    std::size_t position_of(watch_operand which) const {
        return request_.first_operand + static_cast<std::size_t>(which);
    }
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
