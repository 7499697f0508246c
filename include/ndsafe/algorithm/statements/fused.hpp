#pragma once

#include <ndsafe/algorithm/repeats.hpp>
#include <ndsafe/algorithm/statements/pairs.hpp>
#include <ndsafe/algorithm/statements/plan.hpp>
#include <ndsafe/algorithm/statements/statement.hpp>
#include <ndsafe/ir/link.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

// The statements of a pass become one computed view. Computing an element of it makes the assignments at that index,
// and gives the tuple of what the reductions take there. So it must be computed exactly once, as a map or a reduction
// does.

namespace ndsafe::detail {

/// A pass of several statements.
struct fused_pass {
    operands elements;
    lean_vector<const statement*> reductions;
    reduction steps{}; // over the tuples, if there are any reductions

    /// The kernel for a pass that has none.
    operands kernel() const {
        return bind_kernel(
            {"the statements of nd::run",
             "[](nd::item<Rank> i, nd::in<bool, Rank> statements) { static_cast<void>(statements[i]); }"},
            position_type(type_kind::item, elements[0].rank),
            {{type_kind::in, has_repeats(elements) ? with_repeats_marked(elements) : elements}});
    }
};

/// The views that a pass touches only at each index.
class shared_views {
public:
    /// The link for the next use of a view.
    operand link_for(const view_use& use) {
        const auto is_wanted = [&](const operands& known) { return is_one_view(known[0], *use.view); };
        const std::size_t k = to_size(std::find_if(views_.begin(), views_.end(), is_wanted) - views_.begin());
        if (k == views_.size()) {
            views_.push_back(sole_part(*use.view));
            writes_.push_back(0);
        }
        if (use.is_write) ++writes_[k];
        return link_operand({static_cast<std::int32_t>(k), writes_[k]});
    }

    const lean_vector<operands>& views() const { return views_; }

private:
    lean_vector<operands> views_;
    lean_vector<std::int32_t> writes_;
};

inline std::string statements_text(const statements& all, const statement_pass& pass) {
    std::string lines, tuple;
    for (std::size_t k = 1; k <= pass.size(); ++k) {
        if (all[pass[k - 1]].reduction() == nullptr) {
            lines += text("destination", k, "[i] = source", k, "[i];\n");
            continue;
        }
        lines += text("const auto element", k, " = source", k, "[i];\n");
        tuple = tuple.empty() ? text("element", k) : text("{", tuple, ", element", k, "}");
    }
    return text("[](nd::index<Rank> i) -> T {\n", lines, "return ", tuple.empty() ? "true" : tuple, ";\n}");
}

/// The result points into `all`.
inline fused_pass fuse(const statements& all, std::span<const statement_needs> needs, const statement_pass& pass) {
    struct replacement {
        std::size_t position; // counted from the first capture that is no shared view
        operand link;
    };
    fused_pass made;
    shared_views shared;
    lean_vector<replacement> links;
    lean_vector<operands> destinations;
    destinations.reserve(pass.size()); // the captures refer to them
    lean_vector<capture> own_captures;
    const type* element = &type_of<bool>;
    std::size_t position = 0;
    for (int number = 1; const std::size_t k : pass) {
        const operands& elements = all[k].elements();
        for (const view_use& use : needs[k].uses)
            if (use.when == timing::at_index)
                links.push_back({position + (use.is_write ? elements.size() : to_size(use.view - elements.data())),
                                 shared.link_for(use)});
        own_captures.push_back({"source", elements, number});
        position += elements.size();
        if (const deferred_reduction* const reduced = all[k].reduction()) {
            const bool is_first = made.reductions.empty();
            element = is_first ? elements[0].of : &pair_of(*element, *elements[0].of);
            made.steps = is_first ? reduced->work.steps : side_by_side(made.steps, reduced->work.steps);
            made.reductions.push_back(&all[k]);
        } else {
            own_captures.push_back(
                {"destination", destinations.push_back(sole_part(all[k].destination)), number, type_kind::out});
            ++position;
        }
        ++number;
    }

    lean_vector<capture> captures;
    for (const operands& view : shared.views())
        captures.push_back({"view", view, static_cast<int>(captures.size()) + 1, type_kind::inout});
    captures.append(own_captures.begin(), own_captures.end());
    const auto write = [&] { return statements_text(all, pass); };
    made.elements = computed_view({statements_name, write}, *element, needs[pass[0]].over,
                                  std::span{captures.data(), captures.size()});
    for (const replacement& each : links)
        made.elements[made.elements.size() - position + each.position] = each.link;
    return made;
}

} // namespace ndsafe::detail
