# A program of its own, because it replaces the OpenCL functions.
add_executable(ndsafe_failure_tests driver.cpp failures.cpp hostile_order.cpp)
set_target_properties(ndsafe_failure_tests PROPERTIES UNITY_BUILD ${NDSAFE_UNITY_TESTS})
set_source_files_properties(driver.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(ndsafe_failure_tests PRIVATE ndsafe_test_support ndsafe::compiled ${CMAKE_DL_LIBS})
# Keeps the OpenCL library linked, even if every function that the tests call has been replaced.
target_link_options(ndsafe_failure_tests PRIVATE LINKER:--no-as-needed)
add_test(NAME failures COMMAND ndsafe_failure_tests)
set_tests_properties(failures PROPERTIES LABELS program)
