#pragma once

#include <ndsafe/core/struct.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/definition.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

// Statements that run in one kernel often use the same views. The function that runs them captures each such *shared
// view* once, before anything else, and their expressions hold a *link* in its place. The kernel then has one pointer
// for each view, and so knows that what one statement stores is what the next one loads.

namespace ndsafe::detail {

/// What messages call the function that captures the shared views.
inline constexpr const char* statements_name = "nd::run";

/// A link is a constant, so kernels whose statements share other views are told apart.
struct view_link {
    std::int32_t view;   // among the shared ones
    std::int32_t writes; // to it so far, which keeps an expression from passing for a repeat of one before a write
};

NDSAFE_STRUCT(view_link, view, writes)

inline operand link_operand(const view_link& link) {
    return {
        .is_constant = true, .of = &type_of<view_link>, .bytes = {reinterpret_cast<const char*>(&link), sizeof link}};
}

inline bool is_link(const operand& part) {
    return part.is_constant && part.of->identity == type_of<view_link>.identity;
}

/// The position of the view that the link at `position` stands for.
inline std::size_t linked_view(const operands& all, std::size_t position) {
    view_link link{};
    std::memcpy(&link, all[position].bytes.data(), sizeof link);
    while (all[position].code == nullptr || all[position].code->where() != statements_name)
        --position;
    return position + 1 + to_size(link.view);
}

} // namespace ndsafe::detail
