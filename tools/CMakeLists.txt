file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(jaldi ${sources})
# CLI11 is slow to optimise and runs once.
set_source_files_properties(cli/options.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(jaldi PRIVATE JALDI_VERSION="${PROJECT_VERSION}")
# So that drawing works with no environment activated.
find_program(DOT_PROGRAM dot)
set_source_files_properties(cli/graphviz.cpp PROPERTIES COMPILE_DEFINITIONS JALDI_BUILT_WITH_DOT="${DOT_PROGRAM}")
target_link_libraries(jaldi PRIVATE jaldi_server PkgConfig::edit absl::strings hwy::hwy)
jaldi_standard_libraries_first(jaldi)
if(NOT JALDI_SANITIZE)
  target_link_libraries(jaldi PRIVATE mimalloc)
endif()

add_dependencies(jaldi jaldi_s3)

add_subdirectory(server)
add_subdirectory(s3_module)
add_subdirectory(api)
add_subdirectory(bench)
# A sanitized module needs a sanitized interpreter.
if(NOT JALDI_SANITIZE)
  add_subdirectory(python)
endif()
