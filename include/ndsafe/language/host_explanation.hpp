#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/fault.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/host_fault.hpp>

#include <string>

// Words a fault on the host as a device's is worded, with names from the kernel's text.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Local memory has no name at run time, so this gives every name that is declared with its type, as in "a or b".
inline void append_names_of(const type& declared_as, const node* first, std::string& names) {
    for (const node* at = first; at != nullptr; at = at->next) {
        if (at->kind == node_kind::declare && !at->declared->is_reference && same_type(*at->declared->of, declared_as))
            names += text(names.empty() ? "" : " or ", at->declared->name);
        append_names_of(declared_as, at->first, names);
    }
}

inline std::string name_of_accessed(const host_fault& fault, const function& kernel) {
    if (fault.parameter == local_memory_parameter) {
        std::string names;
        append_names_of(*fault.accessed, kernel.body, names);
        return names;
    }
    const variable* parameter = kernel.parameters;
    for (int k = 0; k < fault.parameter; ++k)
        parameter = parameter->next;
    return std::string{parameter->name};
}

inline bounds_error explain(const host_fault& fault, const definition& kernel) {
    const function& root = *kernel.parsed().root;
    const type_kind accessed = fault.accessed->kind;
    const fault_site site{.kind = accessed == type_kind::in    ? fault_kind::read
                                  : accessed == type_kind::out ? fault_kind::write
                                                               : fault_kind::access,
                          .where = kernel.where(),
                          .name = name_of_accessed(fault, root),
                          .rank = fault.accessed->count,
                          .item_rank = root.parameters->of->count,
                          .at_group = !fault.has_item};
    return explain(site, fault.record);
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
