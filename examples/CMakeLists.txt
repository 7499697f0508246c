find_path(NDSAFE_STB_INCLUDE_DIR stb/stb_image.h)

# Builds <name>.cpp, and runs it in CTest with the ARGUMENTS, which make it small.
function(add_example name)
    cmake_parse_arguments(PARSE_ARGV 1 example "NEEDS_STB" "" "ARGUMENTS")
    if(example_NEEDS_STB AND NOT NDSAFE_STB_INCLUDE_DIR)
        message(WARNING "The example ${name} is left out: it needs stb. On Debian or Ubuntu, install libstb-dev.")
        return()
    endif()
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE ndsafe_strict)
    if(example_NEEDS_STB)
        target_include_directories(${name} SYSTEM PRIVATE ${NDSAFE_STB_INCLUDE_DIR})
    endif()
    add_test(NAME example.${name} COMMAND ${name} ${example_ARGUMENTS})
    set_tests_properties(example.${name} PROPERTIES LABELS example)
endfunction()

add_example(device_report ARGUMENTS 256x256x256 64x64x64)
