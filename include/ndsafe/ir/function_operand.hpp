#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/device_function.hpp>

#include <tuple>

namespace ndsafe::detail {

/// Appends a kernel or a function, and all that it captures.
template <device_function Function>
void append_function(operands& all, const Function& function) {
    const auto append_capture = [&]<class Capture>(const Capture& capture) {
        if constexpr (device_function<Capture>)
            append_function(all, capture);
        else
            append_value(all, capture);
    };
    append_code(all, type_of<Function>, function.definition(), [&] {
        std::apply([&](const auto&... captures) { (append_capture(captures), ...); }, function.captures());
    });
}

} // namespace ndsafe::detail
