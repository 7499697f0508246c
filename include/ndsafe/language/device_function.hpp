#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/signature.hpp>

#include <concepts>
#include <memory>

namespace ndsafe {

namespace detail {
class definition;
} // namespace detail

/// What NDSAFE_LAMBDA, NDSAFE_CLOSURE and `nd::lambda` make: a kernel or a function that a device can run.
template <class Function>
concept device_function = requires(const Function& function) {
    typename Function::signature;
    { function.definition() } -> std::same_as<const std::shared_ptr<const detail::definition>&>;
    function.captures();
};

template <device_function Function>
struct detail::description<Function> : description<typename Function::signature> {};

} // namespace ndsafe
