find_path(NDSAFE_DOCTEST_INCLUDE_DIR doctest/doctest.h)
if(NOT NDSAFE_DOCTEST_INCLUDE_DIR)
    message(FATAL_ERROR "ndsafe's tests need doctest. On Debian or Ubuntu, install the package doctest-dev; "
        "or leave the tests out with -DNDSAFE_BUILD_TESTS=OFF.")
endif()

# Most of a file's compile time goes to the library itself, so a full build is several times faster in few units.
option(NDSAFE_UNITY_TESTS "Compile each folder of tests as one translation unit" ON)

# doctest's main and the helpers in support/.
add_library(ndsafe_test_support STATIC support/main.cpp)
target_link_libraries(ndsafe_test_support PUBLIC ndsafe_strict)
target_include_directories(ndsafe_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(ndsafe_test_support SYSTEM PUBLIC ${NDSAFE_DOCTEST_INCLUDE_DIR})
target_compile_definitions(ndsafe_test_support PUBLIC
    DOCTEST_CONFIG_SUPER_FAST_ASSERTS NDSAFE_TESTS_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(ndsafe_tests)
target_link_libraries(ndsafe_tests PRIVATE ndsafe_test_support ndsafe::compiled)
set_target_properties(ndsafe_tests PROPERTIES UNITY_BUILD ${NDSAFE_UNITY_TESTS} UNITY_BUILD_MODE GROUP)

function(add_unit_test name files)
    add_test(NAME ${name} COMMAND ndsafe_tests --source-file=*/tests/${files} --test-suite-exclude=large)
    set_tests_properties(${name} PROPERTIES LABELS unit)
endfunction()

# Each folder of the library has a folder of tests here.
foreach(folder IN ITEMS algorithm runtime kernels opencl ir language range core)
    file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(ndsafe_tests PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
    if(folder STREQUAL algorithm) # which takes longer than all the others, so its files run side by side
        foreach(source IN LISTS sources)
            add_unit_test(${source} ${source})
        endforeach()
    else()
        add_unit_test(${folder} ${folder}/*)
    endif()
endforeach()

add_test(NAME large COMMAND ndsafe_tests --test-suite=large)
set_tests_properties(large PROPERTIES LABELS large RUN_SERIAL ON)

# The other folders build programs of their own.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
