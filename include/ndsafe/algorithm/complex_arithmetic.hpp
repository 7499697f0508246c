#pragma once

#include <ndsafe/language/lambda.hpp>
#include <ndsafe/language/library/complex.hpp>
#include <ndsafe/language/module.hpp>

// The operators of complex numbers as device functions. They come from a module, which the library's untyped texts
// cannot name: only a program that instantiates these templates should have to compile the reader of modules.

namespace ndsafe::detail {

/// At least one side is complex, and both have the same precision. `Sign` is the first character of the operator.
template <char Sign, class Left, class Right>
auto complex_operator() {
    if constexpr (Sign == '+')
        return NDSAFE_LAMBDA([](Left a, Right b) { return a + b; });
    else if constexpr (Sign == '-')
        return NDSAFE_LAMBDA([](Left a, Right b) { return a - b; });
    else if constexpr (Sign == '*')
        return NDSAFE_LAMBDA([](Left a, Right b) { return a * b; });
    else if constexpr (Sign == '/')
        return NDSAFE_LAMBDA([](Left a, Right b) { return a / b; });
    else if constexpr (Sign == '=')
        return NDSAFE_LAMBDA([](Left a, Right b) { return a == b; });
    else
        return NDSAFE_LAMBDA([](Left a, Right b) { return !(a == b); });
}

template <class Complex>
auto complex_negation() {
    return NDSAFE_LAMBDA([](Complex z) { return -z; });
}

} // namespace ndsafe::detail
