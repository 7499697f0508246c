#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/lowering.hpp>
#include <ndsafe/ir/passes/repeats.hpp>

#include <cstddef>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The body that stores the item's element of the operand at `from` in the view at `to`.
inline ir::body lower_element(const char* where, const operands& all, std::size_t from, std::size_t to, int rank,
                              bool has_doubles) {
    const type source{.kind = type_kind::in, .element = all[from].of, .count = rank};
    const type target{.kind = type_kind::out, .element = all[to].of, .count = rank};
    ir::body code;
    ir::lowering walk{all, code, has_doubles};
    walk.where = where;
    walk.blamed = ir::current_position(walk, type_kind::item, rank);
    const ir::meaning element =
        walk.load(ir::element_within(walk, walk.bind_operand(from, "from", source), walk.blamed));
    walk.store(ir::element_within(walk, walk.bind_operand(to, "to", target), walk.blamed), element);
    return ir::share_repeats(std::move(code), all);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
