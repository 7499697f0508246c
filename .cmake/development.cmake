# What the tests and the examples are built with.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Off by default, so that a newer compiler's new warning stops no user. CI turns it on.
option(NDSAFE_WARNINGS_AS_ERRORS "Treat warnings in the tests and examples as errors" OFF)

# ndsafe with the warnings that it must be clean under.
add_library(ndsafe_strict INTERFACE)
target_link_libraries(ndsafe_strict INTERFACE ndsafe::ndsafe)
target_compile_options(ndsafe_strict INTERFACE
    -Wall -Wextra -Wconversion $<$<BOOL:${NDSAFE_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(ndsafe_compiled PRIVATE ndsafe_strict)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

# Runs a program on some MPI ranks. The variables let Open MPI run as root, and on fewer cores than ranks.
function(add_mpi_test name ranks target)
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${ARGN})
    set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
        HWLOC_COMPONENTS=-opencl) # or the ranks may see only the first driver of OCL_ICD_FILENAMES
    set_tests_properties(${name} PROPERTIES LABELS mpi TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()
