#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <cstddef>
#include <memory>

namespace ndsafe::detail {

/// Copies the elements of any view to adjacent places in host memory, x fastest.
NDSAFE_DETAIL_ENTRY void read_back(const std::shared_ptr<storage>& memory, const layout& shape, const type& elements,
                                   int rank, void* to) {
    if (memory->is_on_host())
        return host_elements{*memory, shape, elements.size}.pack(0, shape.size(), static_cast<std::byte*>(to));
    if (!memory->context) return;
    const operand from{.kind = operand_kind::view, .of = &elements, .rank = rank, .shape = shape, .memory = memory};
    copy_to_host(queue_for(*memory), from, host_operand(elements, rank, shape.extent, to));
}

} // namespace ndsafe::detail
