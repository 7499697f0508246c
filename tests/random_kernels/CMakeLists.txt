# A few random kernels. `run` tries many more.
add_executable(generate_kernels generate.cpp)
target_link_libraries(generate_kernels PRIVATE ndsafe_strict)
target_include_directories(generate_kernels PRIVATE ..)

add_custom_command(OUTPUT kernels.cpp COMMAND generate_kernels kernels.cpp DEPENDS generate_kernels)
add_executable(random_kernels kernels.cpp)
target_link_libraries(random_kernels PRIVATE ndsafe_test_support ndsafe::compiled)
target_compile_options(random_kernels PRIVATE -w)
set_target_properties(random_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME random_kernels COMMAND random_kernels)
