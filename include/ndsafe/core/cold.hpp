#pragma once

// These enclose code that runs once for each kernel, in a millisecond or so, and stop the compiler from optimising it.
// That would add many seconds to every file that launches a kernel. Include no standard header between them.
// NDSAFE_DETAIL_COLD does the same for one function, though not for the lambdas in it.

#if defined(__clang__)
#define NDSAFE_DETAIL_COLD_BEGIN _Pragma("clang optimize off")
#define NDSAFE_DETAIL_COLD_END _Pragma("clang optimize on")
#define NDSAFE_DETAIL_COLD [[clang::optnone]]
#elif defined(__GNUC__)
#define NDSAFE_DETAIL_COLD_BEGIN _Pragma("GCC push_options") _Pragma("GCC optimize(\"O0\")")
#define NDSAFE_DETAIL_COLD_END _Pragma("GCC pop_options")
#define NDSAFE_DETAIL_COLD [[gnu::optimize("O0")]]
#else
#define NDSAFE_DETAIL_COLD_BEGIN
#define NDSAFE_DETAIL_COLD_END
#define NDSAFE_DETAIL_COLD
#endif
