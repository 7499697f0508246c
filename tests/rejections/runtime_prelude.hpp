// For the cases that launch. They take several times as long to compile as one that needs only the language.

#include "language_prelude.hpp"

#include <ndsafe.hpp>

inline constexpr auto scale =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from, float by) { to[i] = by * from[i]; });
