#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/ir/builder.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/definition.hpp>

#include <list>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

struct frame;

/// Helpers are inlined, so a short text can ask for an enormous kernel. This is where that is refused.
inline constexpr index_t max_kernel_operations = 200'000;

/// Whether the text that messages call `where` is a user's, and not one of the library's, such as "nd::gather".
inline bool is_users_text(std::string_view where) {
    return where.starts_with("the kernel at ") || where.starts_with("the function at ") ||
           where.starts_with("the text of ");
}

/// What an expression stands for while it is lowered. Only data is left in the IR: an index has become its numbers, a
/// view the elements that are taken from it, and a function its inlined calls.
struct meaning {
    const type* of = &type_of<void>;
    /// Of data, a `shared` or a `per_item`.
    id data = id::none;
    /// Whether `data`, or each of the `axes`, is a place that has not been read yet.
    bool is_place = false;
    /// Of an index, extent, item or group: its numbers. After them, an item in a phase has its local index, and a group
    /// has its origin and then its extent.
    ids axes{};
    /// Of a position that is known to lie within some extent: whose extent that is.
    std::size_t within = no_operand;
    /// Of an accessor: the position of its operand.
    std::size_t view = no_operand;
    const function* callee = nullptr;
    frame* captured = nullptr;
    /// Of the place that an assignment gives: what it has just stored there.
    id stored = id::none;
    /// Of a view that a user's kernel takes, or a `shared`: its name there, whatever a helper calls it.
    std::string_view kernels_name{};
    /// Of a struct that holds views: its members, which never change.
    const lean_vector<meaning>* members = nullptr;

    /// The `which`-th set of its axes.
    ids numbers(std::ptrdiff_t which = 0) const {
        return {axes.begin() + which * of->count, axes.begin() + (which + 1) * of->count};
    }
};

using meanings = lean_vector<meaning>;

/// The recursion through typed trees, as the parts of the lowering see it. The class `lowering` implements it.
class walker : public builder {
public:
    walker(const operands& kernel, body& under_construction)
        : builder{under_construction, under_construction.root}, all{kernel} {
        code.view_names.resize(all.size());
    }
    walker(const walker&) = delete;
    walker& operator=(const walker&) = delete;

    const operands& all;
    std::string where;    // for messages: whose text is being lowered
    std::string launched; // and the kernel or the algorithm that it is a part of
    /// While a part of `c ? a : b` is lowered for one side: the conditional, and that side.
    const node *choice = nullptr, *chosen = nullptr;
    meaning blamed;                // the item or the group that a fault here belongs to
    bool checks_arithmetic = true; // false within a `bounded_text`

    /// The result may be a place, which is not yet read.
    virtual meaning evaluate(const node& expression) = 0;

    /// Inlines a function.
    virtual meaning call(const meaning& callee, const meanings& arguments) = 0;

    /// What the operand at `position` stands for.
    virtual const meaning& operand_meaning(std::size_t position) = 0;

    meaning value(id data) const { return {&type_of_value(data), data}; }

    meaning struct_of_views(const type& of, meanings members) {
        return {.of = &of, .members = &member_lists_.emplace_back(std::move(members))};
    }

    id load(id place) { return add({opcode::load, &type_of_value(place), {place}}); }

    /// Reads a place. Anything else stays as it is.
    meaning load(meaning place) {
        if (!std::exchange(place.is_place, false)) return place;
        if (place.of->is_data()) place.data = load(place.data);
        for (id& axis : place.axes)
            axis = load(axis);
        return place;
    }

    void store(const meaning& place, const meaning& stored) {
        if (place.of->is_data()) write({.code = opcode::store, .operands = {place.data, stored.data}});
        for (std::size_t axis = 0; axis < place.axes.size(); ++axis)
            write({.code = opcode::store, .operands = {place.axes[axis], stored.axes[axis]}});
    }

    /// Adds an instruction that writes to its first operand, so the checks on the way there are those of a write.
    id write(instruction made) {
        for (id place = made.operands[0]; code[place].is_address(); place = code[place].operands[0]) {
            blame_write(code[place].guard);
            if (code[place].code == opcode::element) break;
        }
        return add(std::move(made));
    }

    /// Declares a variable of data, an index or an extent. Without `first` it starts at zero.
    meaning variable_of(const type& of, std::string_view name, const meaning* first = nullptr) {
        const auto declare = [&](const type& held, std::string label, id start) {
            return add({.code = opcode::variable,
                        .of = &held,
                        .operands = start == id::none ? ids{} : ids{start},
                        .name = std::move(label)});
        };
        if (of.is_data()) return {&of, declare(of, std::string{name}, first != nullptr ? first->data : id::none), true};
        if (!of.has_axes())
            throw source_error{text(where, " chooses or changes ", name_of(of), " while it runs; only data, ",
                                    "indices and extents can vary on a device")};
        meaning place{.of = &of, .is_place = true};
        for (std::size_t axis = 0; axis < to_size(of.count); ++axis)
            place.axes.push_back(declare(type_of<index_t>, text(name, "_", axis_names[axis]),
                                         first != nullptr ? first->axes[axis] : id::none));
        return place;
    }

    /// The value of an assignment is not read back, since another item may be storing the same.
    meaning read(const node& expression) {
        const meaning result = evaluate(expression);
        const bool has_stored = expression.kind == node_kind::assign && result.stored != id::none;
        return has_stored ? value(result.stored) : load(result);
    }

    /// Reads `first` and its siblings, from left to right.
    meanings read_all(const node* first) {
        meanings results;
        for (const node* n = first; n != nullptr; n = n->next)
            results.push_back(read(*n));
        return results;
    }

    /// Notes a fault unless `condition` holds, and returns that.
    id check(id condition, fault_kind kind, std::string name, const ids& index, const ids& extent) {
        instruction made{
            .code = opcode::check, .of = &type_of<bool>, .operands = {condition}, .number = code.sites.size()};
        code.sites.push_back({kind, whereabouts(), std::move(name), static_cast<int>(index.size()), blamed.of->count,
                              blamed.of->kind == type_kind::group});
        for (const ids& shown : {index, blamed.numbers(), extent})
            made.operands.append(shown.begin(), shown.end());
        return add(std::move(made));
    }

protected:
    ~walker() = default;

private:
    /// Where a fault here is. One of the library's texts within another goes by its own name alone.
    std::string whereabouts() const {
        const bool names_caller = where != launched && (is_users_text(where) || is_users_text(launched));
        return names_caller ? text(where, ", called from ", launched) : where;
    }

    void blame_write(id guard) {
        if (guard == id::none) return;
        if (code[guard].code == opcode::binary) blame_write(code[guard].operands[0]); // beside the check of a halo
        if (code[guard].code != opcode::check) return;
        fault_kind& kind = code.sites[static_cast<std::size_t>(code[guard].number)].kind;
        if (kind == fault_kind::read) kind = fault_kind::write;
    }

    std::list<meanings> member_lists_;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
