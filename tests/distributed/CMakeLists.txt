# The same tests run on the devices of one process, and on the ranks of an MPI program.
add_library(ndsafe_group_tests OBJECT partitioned.cpp programs.cpp ranks.cpp)
target_link_libraries(ndsafe_group_tests PUBLIC ndsafe_test_support ndsafe::compiled)

add_executable(ndsafe_distributed_tests device_group.cpp partition.cpp)
target_link_libraries(ndsafe_distributed_tests PRIVATE ndsafe_group_tests)
add_test(NAME distributed COMMAND ndsafe_distributed_tests)
set_tests_properties(distributed PROPERTIES LABELS distributed ENVIRONMENT "POCL_DEVICES=pthread basic")

if(NOT MPI_CXX_FOUND)
    message(STATUS "The MPI tests are left out. On Debian or Ubuntu, install libopenmpi-dev.")
    return()
endif()

add_executable(ndsafe_mpi_tests mpi.cpp)
target_link_libraries(ndsafe_mpi_tests PRIVATE ndsafe_group_tests MPI::MPI_CXX)
foreach(ranks IN ITEMS 1 2 3)
    add_mpi_test(mpi.${ranks} ${ranks} ndsafe_mpi_tests --test-suite-exclude=last)
endforeach()
add_mpi_test(mpi.leaving 3 ndsafe_mpi_tests --test-suite=last)
