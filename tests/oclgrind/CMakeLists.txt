add_library(whole_writes MODULE EXCLUDE_FROM_ALL whole_writes.cpp)
target_link_libraries(whole_writes PRIVATE ndsafe_strict ${CMAKE_DL_LIBS})
