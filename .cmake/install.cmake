# Installs the headers, a CMake package and a pkg-config file. All paths in them are relative, so the tree can move.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/ndsafe)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS ndsafe EXPORT ndsafe-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ndsafe-targets NAMESPACE ndsafe:: DESTINATION ${package_dir})

write_basic_package_version_file(ndsafe-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES .cmake/ndsafe-config.cmake .cmake/dependencies.cmake .cmake/compiled.cmake
    ${PROJECT_BINARY_DIR}/ndsafe-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH include_dir_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(.cmake/ndsafe.pc.in ndsafe.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ndsafe.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
