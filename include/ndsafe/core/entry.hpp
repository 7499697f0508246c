#pragma once

// The front end, the code generator and most of the runtime lie behind a few plain functions, which are marked as
// entries in place of `inline`. A program can then compile all that once, and not in each file: it defines
// NDSAFE_COMPILED_ELSEWHERE everywhere, and NDSAFE_COMPILE_HERE too in one file that includes <ndsafe.hpp>.
//
// No code is emitted for a `gnu_inline` function. Unless it is also left unoptimised, compilers still go through all
// that it calls, in case they inline it. Recent versions of clang skip it if it is `noinline`; clang 16 never does.

#if defined(NDSAFE_COMPILE_HERE)
#define NDSAFE_DETAIL_ENTRY [[gnu::used]] inline
#elif !defined(NDSAFE_COMPILED_ELSEWHERE)
#define NDSAFE_DETAIL_ENTRY inline
#elif defined(__clang__)
#define NDSAFE_DETAIL_ENTRY [[gnu::gnu_inline, gnu::noinline, clang::optnone]] extern inline
#else
#define NDSAFE_DETAIL_ENTRY [[gnu::gnu_inline, gnu::optimize("O0")]] extern inline
#endif

// The same for a constant, which the other files only declare.
#if defined(NDSAFE_COMPILE_HERE)
#define NDSAFE_DETAIL_ENTRY_DATA [[gnu::used]] inline constexpr
#else
#define NDSAFE_DETAIL_ENTRY_DATA inline constexpr
#endif
