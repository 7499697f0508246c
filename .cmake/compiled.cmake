# Defines ndsafe::compiled, which is ndsafe::ndsafe with most of the library compiled once. It is built with the
# project that links it, and not at all otherwise. Both this checkout and the installed package include this file.

if(TARGET ndsafe::compiled)
    return()
endif()

set(ndsafe_library_source ${CMAKE_CURRENT_BINARY_DIR}/ndsafe_compiled.cpp)
file(CONFIGURE OUTPUT ${ndsafe_library_source} CONTENT "#define NDSAFE_COMPILE_HERE\n#include <ndsafe.hpp>\n")

add_library(ndsafe_compiled STATIC EXCLUDE_FROM_ALL ${ndsafe_library_source})
add_library(ndsafe::compiled ALIAS ndsafe_compiled)
target_link_libraries(ndsafe_compiled PUBLIC ndsafe::ndsafe)
target_compile_definitions(ndsafe_compiled PUBLIC NDSAFE_COMPILED_ELSEWHERE)
set_target_properties(ndsafe_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
unset(ndsafe_library_source)
