cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(NDSAFE_URL)
    include(FetchContent)
    FetchContent_Declare(ndsafe GIT_REPOSITORY ${NDSAFE_URL} GIT_TAG ${NDSAFE_TAG})
    FetchContent_MakeAvailable(ndsafe)
elseif(NDSAFE_CHECKOUT)
    add_subdirectory(${NDSAFE_CHECKOUT} ndsafe)
else()
    find_package(ndsafe 0.1 REQUIRED)
endif()

if(TARGET ndsafe_tests OR TARGET volume_sums)
    message(FATAL_ERROR "ndsafe added its tests or examples to another project")
endif()

add_executable(main main.cpp)
target_link_libraries(main PRIVATE ndsafe::ndsafe)

add_executable(main_compiled EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(main_compiled PRIVATE ndsafe::compiled)
target_precompile_headers(main_compiled PRIVATE <ndsafe.hpp>)
