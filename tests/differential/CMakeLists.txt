# Random work of each kind over random views, against the host. `run` tries many more.
set(subjects bins kernels programs races reductions resizes rows scans sorts)
list(TRANSFORM subjects APPEND .cpp OUTPUT_VARIABLE sources)
add_executable(differential ${sources})
target_link_libraries(differential PRIVATE ndsafe_test_support ndsafe::compiled)
target_compile_options(differential PRIVATE -O1) # the host's side visits millions of items

foreach(subject IN LISTS subjects)
    add_test(NAME differential_${subject} COMMAND differential --source-file=*/${subject}.cpp)
    set_tests_properties(differential_${subject} PROPERTIES LABELS differential)
endforeach()
