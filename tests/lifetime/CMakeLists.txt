# A program and a shared library that hides its symbols, each with its own copy of ndsafe.
add_library(ndsafe_lifetime_library SHARED library.cpp)
target_link_libraries(ndsafe_lifetime_library PRIVATE ndsafe_strict)
set_target_properties(ndsafe_lifetime_library PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_executable(ndsafe_lifetime_tests lifetime.cpp)
target_link_libraries(ndsafe_lifetime_tests PRIVATE ndsafe_test_support ndsafe_lifetime_library)
add_test(NAME lifetime COMMAND ndsafe_lifetime_tests)
set_tests_properties(lifetime PROPERTIES LABELS program
    ENVIRONMENT POCL_KERNEL_CACHE=0) # so that a kernel is still being compiled when the program ends

if(UNIX)
    add_executable(ndsafe_fork_tests fork.cpp)
    target_link_libraries(ndsafe_fork_tests PRIVATE ndsafe_strict ndsafe_lifetime_library)
    add_test(NAME fork COMMAND ndsafe_fork_tests)
    set_tests_properties(fork PROPERTIES LABELS program)
endif()
