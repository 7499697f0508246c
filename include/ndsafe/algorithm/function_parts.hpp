#pragma once

#include <ndsafe/ir/function_operand.hpp>
#include <ndsafe/language/device_function.hpp>

#include <type_traits>

namespace ndsafe::detail {

template <device_function Function>
operands function_parts(const Function& function) {
    operands parts;
    append_function(parts, function);
    return parts;
}

template <class Signature>
struct signature_result;
template <class Result, class... Parameters>
struct signature_result<Result(Parameters...)> {
    using type = std::remove_cv_t<Result>;
};

template <device_function Function>
using result_of = typename signature_result<typename Function::signature>::type;

/// A device function that returns something an array can hold.
template <class Function>
concept element_function = device_function<Function> && element<result_of<Function>>;

} // namespace ndsafe::detail
