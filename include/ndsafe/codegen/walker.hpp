#pragma once

#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/places.hpp>
#include <ndsafe/codegen/value.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/language/front_end/tree.hpp>

#include <cstddef>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The recursion through typed trees, as the parts of the code generator see it. `emitter` implements it.
class walker {
public:
    explicit walker(builder& under_construction) : kernel{under_construction} {}
    walker(const walker&) = delete;
    walker& operator=(const walker&) = delete;

    builder& kernel;

    /// Writes an expression's effects into the kernel. The result may be a place, which is not yet read.
    virtual value evaluate(const node& expression) = 0;
    virtual void execute(const node& statement) = 0;
    /// Inlines a function.
    virtual value call(const value& callee, const values& arguments) = 0;
    /// What a variable of the function being inlined stands for.
    virtual value& binding(const variable& declared) = 0;
    /// What the operand at `position` stands for.
    virtual const value& operand_value(std::size_t position) = 0;

    value read(const node& expression) { return load(kernel, evaluate(expression)); }

    /// Reads `first` and its siblings, from left to right.
    values read_all(const node* first) {
        values results;
        for (const node* n = first; n != nullptr; n = n->next) {
            if (has_effects(*n))
                for (value& earlier : results)
                    earlier = frozen(kernel, earlier);
            results.push_back(read(*n));
        }
        return results;
    }

    /// Whether evaluating `n` could change a variable or memory.
    static bool has_effects(const node& n) {
        switch (n.kind) {
        case node_kind::assign:
        case node_kind::update:
        case node_kind::post_update:
        case node_kind::swap:
        case node_kind::atomic_update:
        case node_kind::call: return true;
        default: break;
        }
        for (const node* child = n.first; child != nullptr; child = child->next)
            if (has_effects(*child)) return true;
        return false;
    }

protected:
    ~walker() = default;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
