#pragma once

#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/checks.hpp>
#include <ndsafe/codegen/value.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstddef>
#include <string>
#include <string_view>

// Reading, writing and naming values. Every guard takes effect here: a bad read gives zero and a bad write is dropped.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline value rvalue(const type& of, std::string code, bool is_stable, term_id bound = term_id::none) {
    return {.of = &of, .code = std::move(code), .is_stable = is_stable, .bound = bound};
}

/// Gives a value that has been read a constant of its own.
inline value named(builder& kernel, value v, std::string_view hint) {
    if (v.of->is_data()) {
        const std::string name = kernel.fresh(hint);
        if (!v.of->is_scalar()) kernel.stack.add_variable(*v.of);
        kernel.line("const ", kernel.types.name(*v.of), " ", name, " = ", bare(v.code), ";");
        return rvalue(*v.of, name, true, v.bound);
    }
    v.is_place = false;
    for (value& axis : v.axes)
        if (!axis.is_stable || !is_atom(axis.code)) axis = named(kernel, axis, hint);
    return v;
}

/// The same value, safe from the statements that follow.
inline value frozen(builder& kernel, const value& v) {
    return v.is_stable ? v : named(kernel, v, "t");
}

/// The same value, safe from the statements that follow and cheap to repeat.
inline value pinned(builder& kernel, const value& v) {
    return v.is_stable && is_atom(v.code) ? v : named(kernel, v, "t");
}

/// The numbers of an index, extent, item or group, for the kernel to compute with.
inline values coordinates(builder& kernel, const value& v) {
    if (v.within == the_range) kernel.found.reads_coordinates = true;
    return {v.axes.begin(), v.axes.begin() + v.of->count};
}

inline void note_access(builder& kernel, const value& place, bool writes) {
    if (place.operand == no_operand) return;
    view_usage& usage = kernel.found.views[place.operand];
    // The interior's copy of the body lacks the branches that only the edge takes, so it cannot speak for every item.
    const bool is_certain = kernel.conditions == 0 && !(kernel.is_interior && kernel.bounds.has_obligations());
    const bool follows_write = kernel.last_written != no_operand && kernel.last_written != place.operand;
    kernel.found.may_access_after_writing |= follows_write || (writes && kernel.conditions > 0);
    if (writes) {
        kernel.last_written = place.operand;
        usage.is_written = true;
        usage.is_always_written |= is_certain && place.is_whole_element;
    } else {
        usage.is_read = true;
        usage.is_always_read |= is_certain;
    }
}

/// Reads a place. Any other value stays as it is.
inline value load(builder& kernel, const value& place) {
    if (!place.of->is_data()) {
        value copy = place;
        copy.is_place = false;
        return copy;
    }
    note_access(kernel, place, false);
    kernel.reads.push_back(place.storage);
    value result = rvalue(*place.of, place.code, place.is_stable, place.bound);
    if (!place.guard.empty()) {
        if (place.is_readable) result = named(kernel, result, "t");
        kernel.stack.add_temporary(*place.of, 2); // the zero, and the one that is chosen
        result.code = text("(", place.guard, " ? ", result.code, " : ", kernel.types.zero(*place.of), ")");
        if (place.bound != term_id::none)
            result.bound = kernel.bounds.fallible(kernel.bounds.either(place.bound, kernel.bounds.constant(0)));
    }
    if (place.space == memory_space::shared && kernel.is_replicated()) {
        result = named(kernel, result, "t");
        kernel.barrier();
    }
    return result;
}

/// Writes `statement`, which changes `place`, so that it happens only where the guard holds and once for a group.
inline void emit_write(builder& kernel, const value& place, const std::string& statement) {
    note_access(kernel, place, true);
    kernel.writes.push_back(place.storage);
    for (const std::size_t site : place.sites)
        kernel.checks[site].site.kind = fault_kind::write;
    const bool is_for_leader = place.space != memory_space::own && kernel.is_replicated();
    const std::string condition = both(place.guard, is_for_leader ? "(nd_rank == 0)" : "");
    kernel.line(condition.empty() ? "" : text("if (", bare(condition), ") "), statement);
    if (is_for_leader) kernel.barrier();
}

/// NVIDIA's compiler joins copies between neighbouring private structs into one, although a statement between them
/// reads the later target, as in swapping two arrays of vectors. It leaves those that go through a variable alone.
inline std::string assignment(builder& kernel, const value& place, const value& v) {
    const bool is_private =
        place.space == memory_space::own || (place.operand != no_operand && !kernel.staged[place.operand].empty());
    if (!kernel.device.is_nvidia || place.of->is_scalar() || !is_private)
        return text(place.code, " = ", bare(v.code), ";");
    kernel.stack.add_temporary(*place.of);
    return text("{ const ", kernel.types.name(*place.of), " nd_copy = ", bare(v.code), "; ", place.code,
                " = nd_copy; }");
}

inline void store(builder& kernel, const value& place, const value& v) {
    if (place.of->is_data()) return emit_write(kernel, place, assignment(kernel, place, v));
    const values numbers = coordinates(kernel, frozen(kernel, v));
    for (std::size_t axis = 0; axis < numbers.size(); ++axis)
        store(kernel, place.axes[axis], numbers[axis]);
}

/// Declares a variable of data, index or extent. Without `first` it starts at zero.
inline value new_variable(builder& kernel, const type& of, std::string_view hint, const value* first = nullptr) {
    value place{.of = &of, .is_place = true, .call_depth = kernel.call_depth};
    if (of.has_axes()) {
        const values numbers = first != nullptr ? coordinates(kernel, *first) : values{};
        for (std::size_t axis = 0; axis < static_cast<std::size_t>(of.count); ++axis)
            place.axes.push_back(new_variable(kernel, type_of<index_t>, text(hint, "_", axis_names[axis]),
                                              first != nullptr ? &numbers[axis] : nullptr));
        return place;
    }
    if (!of.is_data())
        throw source_error{text(kernel.where, " chooses or changes ", name_of(of), " while it runs; only data, ",
                                "indices and extents can vary on a device")};
    place.code = kernel.fresh(hint);
    kernel.stack.add_variable(of);
    place.storage = kernel.new_storage();
    const std::string zero = of.is_scalar() ? "0" : "{0}";
    kernel.line(kernel.types.name(of), " ", place.code, " = ", first != nullptr ? bare(first->code) : zero, ";");
    if (of.is_integer()) place.initial = first != nullptr ? kernel.bound_of(*first) : kernel.bounds.constant(0);
    return place;
}

/// The part of `whole` that `suffix` selects.
inline value part_of(builder& kernel, const value& whole, const type& of, const std::string& suffix) {
    value part = whole.code.starts_with('(') ? named(kernel, whole, "t") : whole;
    part.of = &of;
    part.code += suffix;
    part.is_whole_element = false;
    if (!of.is_integer()) part.bound = term_id::none;
    return part;
}

inline value member_of(builder& kernel, const value& whole, index_t field) {
    return part_of(kernel, whole, *whole.of->fields[field].of, "." + kernel.types.member_name(*whole.of, field));
}

/// An element of an array or a lane of a vector, at an index that is known to be good.
inline value lane_of(builder& kernel, const value& whole, const std::string& index) {
    return part_of(kernel, whole, *whole.of->element, text(".s[", index, "]"));
}

/// A vector, array or struct of these parts; any that are left out are zero.
inline value assemble(builder& kernel, const type& of, const values& parts) {
    value result = rvalue(of, "", true);
    kernel.stack.add_temporary(of);
    const bool is_struct = of.kind == type_kind::structure;
    std::string list;
    index_t k = 0;
    for (const value& part : parts) {
        list += text(k == 0 ? "" : ", ", is_struct ? text(".", kernel.types.member_name(of, k), " = ") : "");
        list += bare(part.code);
        result.is_stable &= part.is_stable;
        if (!is_struct && part.of->is_integer()) {
            const term_id others = k > 0                          ? result.bound
                                   : std::ssize(parts) < of.count ? kernel.bounds.constant(0)
                                                                  : kernel.bound_of(part);
            result.bound = kernel.bounds.either(others, kernel.bound_of(part));
        }
        ++k;
    }
    result.code = parts.empty()
                      ? kernel.types.zero(of)
                      : text("(", kernel.types.name(of), is_struct ? "){" : "){{", list, is_struct ? "}" : "}}");
    result.code = text("(", result.code, ")");
    return result;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
