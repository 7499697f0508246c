#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>

#include <algorithm>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// Drivers put a work-item's variables on a stack, and do not check that they fit.
inline constexpr index_t max_variable_bytes = index_t{512} << 10;
/// A CPU keeps a whole work-group's variables on one stack, along with the values that have no name.
inline constexpr index_t max_stack_bytes = 4 * max_variable_bytes;

/// How much stack a work-item may need. Copies of a kernel's body never run at once, so the largest one counts.
class stack_use {
public:
    void start_body() { variables_ = all_ = 0; }

    /// Scalars stay in registers, so those that only hold a step of an expression would be counted in vain.
    void add_temporary(const type& of, index_t count = 1) {
        if (!of.is_scalar()) add(0, of.size * count);
    }
    void add_variable(const type& of, index_t count = 1) { add(of.size * count, of.size * count); }

    /// The bytes for one work-item. Throws `limit_error` if they are too many for the kernel called `where`.
    index_t checked_bytes(const std::string& where) const {
        if (most_variables_ > max_variable_bytes) refuse(where, most_variables_, "local variables", max_variable_bytes);
        if (most_ > max_stack_bytes) refuse(where, most_, "local variables and temporary values", max_stack_bytes);
        return most_;
    }

private:
    void add(index_t variables, index_t all) {
        most_variables_ = std::max(most_variables_, variables_ += variables);
        most_ = std::max(most_, all_ += all);
    }

    [[noreturn]] static void refuse(const std::string& where, index_t bytes, const char* what, index_t limit) {
        throw limit_error{text(where, " has ", bytes, " bytes of ", what, ", over the limit of ", limit,
                               "; keep large arrays in a view, and name its elements by reference")};
    }

    index_t variables_ = 0, all_ = 0; // in this copy of the body
    index_t most_variables_ = 0, most_ = 0;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
