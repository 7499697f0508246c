#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/tree.hpp>

// Recognises the commonest functions of a fold, which are associative and commutative whatever the elements are.

namespace ndsafe::detail {

/// A function of two values of one type, which gives that type.
class fold_function {
public:
    explicit fold_function(const function& parsed) : parsed_{parsed}, lane_{lane_type_of(*parsed.result)} {}

    /// Whether it only returns one associative and commutative operation on its two parameters. Floating sums and
    /// products count, although they round.
    bool is_plainly_unordered() const {
        const node* statement = parsed_.body->first;
        if (!lane_.is_scalar() || statement == nullptr || statement->kind != node_kind::return_from) return false;
        const node& result = unconverted(*statement->first);
        const bool is_exact = lane_.kind != type_kind::floating;
        switch (result.kind) {
        case node_kind::binary: return is_unordered(result.op) && are_parameters(result.first);
        case node_kind::logical: return are_parameters(result.first, true);
        case node_kind::math: // std::min and std::max of floats depend on which side a NaN is on
            return (is_exact ? result.spelling == "min" || result.spelling == "max"
                             : result.spelling == "fmin" || result.spelling == "fmax") &&
                   are_parameters(result.first);
        case node_kind::conditional: // a < b ? b : a, and the like
            return is_exact && result.first->kind == node_kind::binary && is_inequality(result.first->op) &&
                   are_parameters(result.first->first) && are_parameters(result.first->next);
        default: return false;
        }
    }

private:
    static bool is_unordered(operation op) {
        using enum operation;
        return op == add || op == multiply || op == bit_and || op == bit_or || op == bit_xor;
    }

    static bool is_inequality(operation op) {
        using enum operation;
        return op == less || op == less_equal || op == greater || op == greater_equal;
    }

    /// Looks through one conversion between integers that keeps all the bits of a lane, as a promotion and the way back
    /// from it do.
    const node& unconverted(const node& value) const {
        if (value.kind != node_kind::convert || lane_.kind == type_kind::floating) return value;
        const type& to = lane_type_of(*value.of);
        const bool keeps_bits = (to.is_integer() || to.kind == lane_.kind) && to.size >= lane_.size;
        return keeps_bits ? *value.first : value;
    }

    /// Whether a node and its next sibling are the two parameters, in either order, or else their truth values.
    bool are_parameters(const node* left, bool as_truths = false) const {
        const auto named = [&](const node& value) {
            const node& plain = as_truths && value.kind == node_kind::convert ? *value.first : unconverted(value);
            return plain.kind == node_kind::name ? plain.declared : nullptr;
        };
        const variable *a = parsed_.parameters, *b = a->next, *x = named(*left), *y = named(*left->next);
        return (x == a && y == b) || (x == b && y == a);
    }

    const function& parsed_;
    const type& lane_;
};

} // namespace ndsafe::detail
