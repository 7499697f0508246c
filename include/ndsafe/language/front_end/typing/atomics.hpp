#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// The operations on an element of an `nd::atomic` or an `nd::shared_atomic`.

namespace ndsafe::detail::front_end {

/// The members that take one value. Those with no operation replace the element.
struct atomic_member {
    const char* name;
    operation op;
};

inline constexpr atomic_member atomic_members[] = {
    {"store", operation::none},         {"exchange", operation::none},     {"fetch_add", operation::add},
    {"fetch_sub", operation::subtract}, {"fetch_min", operation::minimum}, {"fetch_max", operation::maximum},
    {"fetch_and", operation::bit_and},  {"fetch_or", operation::bit_or},   {"fetch_xor", operation::bit_xor}};

constexpr node* atomic_update(workspace& work, operation op, const type& result, node* element, node* value) {
    if (op >= operation::bit_and && op <= operation::bit_xor && !element->of->is_integer())
        return refuse(work, *element, rule::type_is_not_allowed_here, given(*element->of));
    if (is_group_storage(*element->root->of)) ++element->root->modifications;
    return with_effects(make_operation(work, node_kind::atomic_update, op, result,
                                       link(element, initialize(work, value, *element->of))));
}

constexpr node* compare_exchange(workspace& work, node* element, node* expected, node* desired) {
    if (!same_host_type(*expected->of, *element->of))
        return refuse(work, *expected, rule::type_is_not_allowed_here, given(*expected->of));
    if (!claim_for_writing(work, *readable(work, expected))) return placeholder(work);
    node* const made = atomic_update(work, operation::equal, type_of<bool>, element, desired);
    if (!work.has_failed()) made->first->next->next = expected;
    return made;
}

} // namespace ndsafe::detail::front_end
