// The one file that compiles the library for a program whose other files define NDSAFE_COMPILED_ELSEWHERE.

#define NDSAFE_COMPILE_HERE
#include <ndsafe.hpp>
