# What the tests and the examples are built with.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Off by default, so that a newer compiler's new warning stops no user. CI turns it on.
option(NDSAFE_WARNINGS_AS_ERRORS "Treat warnings in the tests and examples as errors" OFF)

# ndsafe with the warnings that it must be clean under.
add_library(ndsafe_strict INTERFACE)
target_link_libraries(ndsafe_strict INTERFACE ndsafe::ndsafe)
target_compile_options(ndsafe_strict INTERFACE
    -Wall -Wextra -Wconversion $<$<BOOL:${NDSAFE_WARNINGS_AS_ERRORS}>:-Werror>)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
