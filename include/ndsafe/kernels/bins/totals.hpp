#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/bins/roles.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/atomics.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>

// The arithmetic of one private bin.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* adding_with_spill = R"(
{
    const $word nd_old = $old, nd_new = $sum;
    $store
    const $word nd_lost = $lost;
    if ($is_lost) $spill
}
)";

class bin_arithmetic {
public:
    bin_arithmetic(kernel_text& kernel, bin_rule rule, const type& word) : kernel_{kernel}, rule_{rule}, word_{word} {}

    bool has_spill() const { return rule_ == bin_rule::add_exactly; }

    /// The total of no values.
    std::string identity() const {
        if (op() == operation::add) return "0";
        const ir::interval values = ir::values_of(word_);
        return integer_literal(word_, op() == operation::minimum ? values.high : values.low).operand();
    }

    /// The statements that bring `value` into a total and its spill. Those are in local memory if they are `shared`
    /// with other work-items.
    std::string add(const std::string& total, const std::string& spill, const std::string& value,
                    bool is_shared) const {
        if (!has_spill()) return update(total, value, is_shared);
        const char* const lost =
            word_.is_integer()
                ? "(nd_new < nd_old) == ($value < 0) ? 0 : $value < 0 ? -1 : 1"
                : "fabs(nd_old) >= fabs($value) ? $value - (nd_new - nd_old) : nd_old - (nd_new - $value)";
        return fill(adding_with_spill,
                    {{"word", kernel_.types.name(word_)},
                     {"old", is_shared ? atomic_update(total, value) : total},
                     {"sum", combined("nd_old", value)},
                     {"store", is_shared ? "" : total + " = nd_new;"},
                     {"lost", fill(lost, {{"value", value}})},
                     {"is_lost", word_.is_integer() ? "nd_lost != 0" : "nd_lost != 0 && isfinite(nd_lost)"},
                     {"spill", update(spill, "nd_lost", is_shared)}});
    }

    /// The same for one word by itself.
    std::string update(const std::string& place, const std::string& value, bool is_shared) const {
        return is_shared ? atomic_update(place, value) + ";\n" : text(place, " = ", combined(place, value), ";\n");
    }

private:
    operation op() const {
        return rule_ == bin_rule::minimum   ? operation::minimum
               : rule_ == bin_rule::maximum ? operation::maximum
                                            : operation::add;
    }

    std::string combined(const std::string& total, const std::string& value) const {
        return atomic_combination(kernel_, op(), word_, {total}, {{value}});
    }

    std::string atomic_update(const std::string& place, const std::string& value) const {
        return text(atomic_function(kernel_, op(), word_, "local"), "(&", place, ", ", value, ")");
    }

    kernel_text& kernel_;
    bin_rule rule_;
    const type& word_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
