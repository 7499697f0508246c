# A program links and runs with the library compiled in one of its files.
add_executable(compiled_once library.cpp ../benchmarks/build_time/with_ndsafe.cpp)
target_link_libraries(compiled_once PRIVATE ndsafe_strict)
target_compile_definitions(compiled_once PRIVATE NDSAFE_COMPILED_ELSEWHERE)
add_test(NAME compiled_once COMMAND compiled_once)
