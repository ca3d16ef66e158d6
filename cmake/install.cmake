include(CMakePackageConfigHelpers)

# Installed programs find the libraries that they were built with, so nothing needs activating.
# They are linked that way from the start, or CMake would pad the path with entries that mean the current folder.
set_target_properties(jaldi jaldi_api jaldi_arrow PROPERTIES
  INSTALL_RPATH "${CMAKE_BUILD_RPATH}" BUILD_WITH_INSTALL_RPATH ON)

# A linker with a sysroot of its own does not follow that path.
foreach(folder IN LISTS CMAKE_BUILD_RPATH)
  target_link_options(jaldi_api INTERFACE "$<INSTALL_INTERFACE:LINKER:-rpath-link,${folder}>")
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/jaldi)
install(TARGETS jaldi)
install(TARGETS jaldi_arrow DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS jaldi_api EXPORT jaldi FILE_SET HEADERS)
install(EXPORT jaldi NAMESPACE jaldi:: FILE jaldi-targets.cmake DESTINATION ${package_folder})

find_file(STANDARD_LIBRARY libstdc++.so.6 PATH_SUFFIXES lib)
configure_file(cmake/jaldi-config.cmake.in jaldi-config.cmake @ONLY)
write_basic_package_version_file(jaldi-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/jaldi-config.cmake ${PROJECT_BINARY_DIR}/jaldi-config-version.cmake
        DESTINATION ${package_folder})
