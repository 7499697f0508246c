#pragma once

#include <ndsafe/core/index.hpp>

// A compile error is the use of an undefined template that is named after the broken rule, because compilers print its
// arguments on the first line of the error. These templates label the numbers among those arguments.

namespace ndsafe::refused {

template <index_t... Sizes>
struct sizes;
template <index_t Number>
struct total;
template <index_t Number>
struct limit;
template <char Name>
struct axis;
template <index_t Number>
struct expected;
template <index_t Number>
struct given;

} // namespace ndsafe::refused
