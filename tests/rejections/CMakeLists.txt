# The compile errors are checked with the build's own compiler, and with one of the other family if there is one.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    find_program(NDSAFE_OTHER_COMPILER NAMES clang++-19 clang++-18 clang++-17 clang++-16)
else()
    find_program(NDSAFE_OTHER_COMPILER NAMES g++-14 g++-13 g++-12)
endif()

set(directories $<TARGET_PROPERTY:ndsafe_test_support,INCLUDE_DIRECTORIES>)
set(directories $<FILTER:${directories},EXCLUDE,^/usr/include$>)
foreach(compiler IN ITEMS ${CMAKE_CXX_COMPILER} ${NDSAFE_OTHER_COMPILER})
    if(compiler)
        cmake_path(GET compiler FILENAME name)
        add_test(NAME rejections_${name}
            COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${compiler} "-I$<JOIN:${directories},;-I>" COMMAND_EXPAND_LISTS)
        set_tests_properties(rejections_${name} PROPERTIES LABELS rejections)
    endif()
endforeach()
