include(CMakePackageConfigHelpers)

# Installed programs find the libraries that they were built with, so nothing needs activating.
# They are linked that way from the start, or CMake would pad the path with entries that mean the current folder.
set_target_properties(jaldi jaldi_api jaldi_s3 PROPERTIES
  INSTALL_RPATH "${CMAKE_BUILD_RPATH}" BUILD_WITH_INSTALL_RPATH ON)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/jaldi)
install(TARGETS jaldi)
install(TARGETS jaldi_s3 DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS jaldi_api EXPORT jaldi FILE_SET HEADERS)
install(EXPORT jaldi NAMESPACE jaldi:: FILE jaldi-targets.cmake DESTINATION ${package_folder})

install(FILES tools/cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME jaldi)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

configure_file(cmake/jaldi-config.cmake.in jaldi-config.cmake @ONLY)
write_basic_package_version_file(jaldi-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/jaldi-config.cmake ${PROJECT_BINARY_DIR}/jaldi-config-version.cmake
        DESTINATION ${package_folder})
