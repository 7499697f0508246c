// For the cases that launch. They take several times as long to compile as one that needs only the language.

#define NDSAFE_COMPILED_ELSEWHERE // nothing is linked

#include "language_prelude.hpp"

#include <ndsafe.hpp>

inline constexpr auto scale =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from, float by) { to[i] = by * from[i]; });
