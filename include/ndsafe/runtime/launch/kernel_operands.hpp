#pragma once

#include <ndsafe/ir/function_operand.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/device_function.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>

#include <cstddef>
#include <type_traits>

namespace ndsafe::detail {

template <class Parameter, class Argument>
void append_argument(operands& all, Argument& argument, std::size_t position) {
    if constexpr (struct_of_views<Parameter>)
        [&]<std::size_t... K>(std::index_sequence<K...>) {
            (append_argument<member_type<Parameter, K>>(all, std::get<K>(argument), position), ...);
        }(each_member<Parameter>);
    else if constexpr (reducer_parameter<Parameter>)
        Argument::template append_to<typename Parameter::value_type>(all);
    else if constexpr (!accessor_parameter<Parameter>)
        append_value(all, convert_argument<Parameter>(argument, position));
    else if constexpr (lazy_argument<Argument>)
        append_parts(all, argument.parts());
    else if constexpr (array_or_view<Argument>)
        borrow_view(all.push_default(), argument);
    else
        all.push_back(operand_of(ndsafe::view_of(argument)));
}

/// A kernel followed by its arguments, which `launch_check` has accepted. They must outlive the result.
template <device_function Kernel, class... Arguments>
operands kernel_operands(const Kernel& kernel, Arguments&... arguments) {
    operands all;
    all.reserve(1 + sizeof...(Arguments));
    append_function(all, kernel);
    [&]<class Unit, class... Parameters>(void (*)(Unit, Parameters...)) {
        [[maybe_unused]] std::size_t position = 0;
        (append_argument<std::remove_cvref_t<Parameters>>(all, arguments, ++position), ...);
    }(static_cast<typename Kernel::signature*>(nullptr));
    return all;
}

} // namespace ndsafe::detail
