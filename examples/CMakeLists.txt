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
add_example(heat_equation ARGUMENTS 20)

if(MPI_CXX_FOUND)
    add_executable(heat_equation_mpi heat_equation_mpi.cpp)
    target_link_libraries(heat_equation_mpi PRIVATE ndsafe_strict MPI::MPI_CXX)
    add_mpi_test(example.heat_equation_mpi 3 heat_equation_mpi 20)
endif()


add_example(volume_sums ARGUMENTS 70)
add_example(volume_copy ARGUMENTS 3)
add_example(lattice_gather ARGUMENTS 100003)
add_example(image_upscale NEEDS_STB ARGUMENTS 101)
add_example(huge_vector ARGUMENTS 200003)

add_example(lattice_boltzmann ARGUMENTS 64)
add_example(stencil ARGUMENTS 33)
add_example(matrix_product ARGUMENTS 50)
add_example(histogram ARGUMENTS 100003)
add_example(mandelbrot ARGUMENTS 256)

add_example(conjugate_gradient ARGUMENTS 40)
add_example(ct_projection NEEDS_STB ARGUMENTS 64)
add_example(boost_interop ARGUMENTS 10007)
