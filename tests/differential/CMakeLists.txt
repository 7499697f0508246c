# Random kernels, races, reductions, resizes, rows, scans and programs over random views, against the host.
# `run` tries many more.
add_executable(differential kernels.cpp programs.cpp races.cpp reductions.cpp resizes.cpp rows.cpp scans.cpp)
target_link_libraries(differential PRIVATE ndsafe_test_support ndsafe::compiled)
target_compile_options(differential PRIVATE -O1) # the host's side visits millions of items

foreach(subject IN ITEMS kernels programs races reductions resizes rows scans)
    add_test(NAME differential_${subject} COMMAND differential --source-file=*/${subject}.cpp)
    set_tests_properties(differential_${subject} PROPERTIES LABELS differential)
endforeach()
