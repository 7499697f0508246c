# Defines the target ndsafe::dependencies, or says in ndsafe_missing what to install.
# Both this checkout and the installed package include it.

find_package(OpenCL QUIET)
find_package(Threads QUIET)
find_path(NDSAFE_BOOST_INCLUDE_DIR boost/compute/command_queue.hpp
    HINTS ${Boost_INCLUDE_DIRS} ${Boost_ROOT} ${BOOST_ROOT} ENV BOOST_ROOT
    PATH_SUFFIXES include
    DOC "The folder that holds boost/compute")

set(ndsafe_missing "")
if(NOT OpenCL_FOUND)
    string(APPEND ndsafe_missing
        "ndsafe needs the OpenCL headers and loader. On Debian or Ubuntu, install the package ocl-icd-opencl-dev.\n")
endif()
if(NOT NDSAFE_BOOST_INCLUDE_DIR)
    string(APPEND ndsafe_missing
        "ndsafe needs the Boost headers. On Debian or Ubuntu, install the package libboost-dev; or set Boost_ROOT.\n")
endif()
if(NOT Threads_FOUND)
    string(APPEND ndsafe_missing "ndsafe needs threads. On Debian or Ubuntu, install the package libc6-dev.\n")
endif()

if(NOT ndsafe_missing AND NOT TARGET ndsafe::dependencies)
    add_library(ndsafe::dependencies INTERFACE IMPORTED)
    target_include_directories(ndsafe::dependencies INTERFACE ${NDSAFE_BOOST_INCLUDE_DIR})
    target_link_libraries(ndsafe::dependencies INTERFACE OpenCL::OpenCL Threads::Threads)
endif()
