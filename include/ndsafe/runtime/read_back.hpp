#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/runtime/transfer.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace ndsafe::detail {

/// Copies the elements of any view to adjacent places in host memory, x fastest.
inline void read_back(const std::shared_ptr<storage>& memory, const layout& shape, const type& elements, int /*rank*/,
                      void* to) {
    if (memory->is_on_host())
        return host_elements{*memory, shape, elements.size}.pack(0, shape.size(), static_cast<std::byte*>(to));
    if (!memory->context) return;
    const queue q = queue_for(*memory);
    if (shape.is_dense())
        return download(q, *memory, shape, *wrap_host(to, shape.size() * elements.size), layout::dense(shape.extent),
                        elements.size);
    const layout span{shape.lowest(), {shape.highest() - shape.lowest() + 1, 1, 1}};
    std::vector<std::byte> spanned(to_size(span.size() * elements.size));
    const auto host = wrap_host(spanned.data(), span.size() * elements.size);
    download(q, *memory, span, *host, layout::dense(span.extent), elements.size);
    host_elements{*host, {shape.offset - span.offset, shape.extent, shape.stride}, elements.size}.pack(
        0, shape.size(), static_cast<std::byte*>(to));
}

} // namespace ndsafe::detail
