# A program of its own, because linking with -ffast-math makes the whole process flush subnormal numbers to zero.
add_executable(ndsafe_fast_math_tests reduce.cpp)
target_link_libraries(ndsafe_fast_math_tests PRIVATE ndsafe_test_support)
target_compile_options(ndsafe_fast_math_tests PRIVATE -O2 -ffast-math)
target_link_options(ndsafe_fast_math_tests PRIVATE -ffast-math)
add_test(NAME fast_math COMMAND ndsafe_fast_math_tests)
set_tests_properties(fast_math PROPERTIES LABELS program)
