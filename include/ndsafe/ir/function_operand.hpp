#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/device_function.hpp>

#include <cstddef>
#include <tuple>

namespace ndsafe::detail {

/// The most bytes of a constant that is compiled in, which covers filter windows and lattice directions. A larger table
/// is read as fast from the arguments, and there no driver gives each work-item a copy of it.
inline constexpr std::size_t largest_compiled_in = 512;

template <device_function Function>
void append_function(operands& all, const Function& function);

template <class Closure, class Capture>
void append_capture(operands& all, const Closure& closure, const Capture& capture, std::size_t position) {
    if constexpr (device_function<Capture>) {
        append_function(all, capture);
    } else {
        append_value(all, capture);
        all.back().is_constant = sizeof capture <= largest_compiled_in && closure.captures_constant(position);
    }
}

/// Appends a kernel or a function, and all that it captures.
template <device_function Function>
void append_function(operands& all, const Function& function) {
    append_code(all, type_of<Function>, function.definition(), [&] {
        [[maybe_unused]] std::size_t position = 0;
        std::apply([&](const auto&... captures) { (append_capture(all, function, captures, position++), ...); },
                   function.captures());
    });
}

} // namespace ndsafe::detail
