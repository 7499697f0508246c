#pragma once

#include <ndsafe/ir/passes/lower.hpp>
#include <ndsafe/ir/printer.hpp>
#include <ndsafe/ir/specialise.hpp>
#include <ndsafe/ir/verifier.hpp>
#include <ndsafe/language/accessor.hpp>
#include <ndsafe/language/group.hpp>
#include <ndsafe/language/item.hpp>

#include <doctest/doctest.h>

#include <string>
#include <string_view>

// Small kernels for the tests of passes. They have the parameters `i` or `g`, `to`, `from`, `count` and `n`.

namespace support {

namespace ir = ndsafe::detail::ir;

constexpr ndsafe::detail::box items_between(ndsafe::index_t first, ndsafe::index_t end) {
    return {ndsafe::detail::shape_t::position(first), ndsafe::detail::shape_t::sizes(end)};
}

class lowered_kernel {
public:
    /// It is a kernel for groups of 32 if its statements name `g`.
    explicit lowered_kernel(std::string_view statements) {
        using namespace ndsafe;
        using detail::type_of;
        const bool has_groups = statements.find("g.") != std::string_view::npos;
        const detail::type& signature = has_groups ? type_of<void(group<1>, inout<int>, in<int>, atomic<int>, int)>
                                                   : type_of<void(item<1>, inout<int>, in<int>, atomic<int>, int)>;
        const std::string source = detail::text("[](auto ", has_groups ? "g" : "i",
                                                ", auto to, auto from, auto count, int n) {", statements, "}");
        detail::append_code(all, signature, detail::define(source, "the kernel", signature), [] {});
        for (int view = 0; view < 3; ++view)
            all.push_back({.kind = detail::operand_kind::view,
                           .of = &type_of<int>,
                           .rank = 1,
                           .shape = detail::layout::dense(detail::shape_t::sizes(100))});
        detail::append_value(all, 0);
        code = ir::lower(all, detail::shape_t::sizes(32), true);
    }

    ndsafe::detail::operands all;
    ir::proof terms;
    ir::body code;
    ir::site_set doubted = 0;

    /// The body after the passes that every later one relies on.
    ir::body simplified(bool is_interior = false) {
        const ir::body bounded = ir::find_bounds(ir::split_phases(code), terms, is_interior);
        return ir::remove_unused(ir::remove_proved_checks(ir::prove_arithmetic(bounded, terms, doubted), terms));
    }

    /// The interior among 100 items, where each view has as many elements, for this `n`.
    ndsafe::detail::box interior(int n) {
        all.pop_back();
        ndsafe::detail::append_value(all, n);
        return terms.interior(items, {all, {}});
    }

    /// Whether what has been assumed of its arithmetic holds for the same launch.
    bool is_proved_for(int n) {
        all.pop_back();
        ndsafe::detail::append_value(all, n);
        return terms.doubts(items, {all, {}}) == 0;
    }

    static constexpr ndsafe::detail::box items = items_between(0, 100);
};

/// The text of a body that the verifier accepts, starting on a line of its own.
inline std::string listing(const ir::body& code) {
    CHECK(ir::complaint_about(code) == "");
    return "\n" + ir::printed(code);
}

/// Just the lines of that which hold `word`, without their indentation.
inline std::string lines_with(std::string_view word, const ir::body& code) {
    const std::string all = listing(code);
    std::string kept = "\n";
    for (std::size_t start = 1, end = 0; start < all.size(); start = end) {
        end = all.find('\n', start) + 1;
        const std::string line = all.substr(start, end - start);
        if (line.find(word) != std::string::npos) kept += line.substr(line.find_first_not_of(' '));
    }
    return kept;
}

} // namespace support
