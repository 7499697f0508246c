# A program links and runs with the library compiled apart from it.
add_executable(compiled_once ../benchmarks/build_time/with_ndsafe.cpp)
target_link_libraries(compiled_once PRIVATE ndsafe::compiled ndsafe_strict)
add_test(NAME compiled_once COMMAND compiled_once)
