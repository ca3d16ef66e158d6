file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(jaldi ${sources})
# CLI11 is slow to optimise and runs once.
set_source_files_properties(cli/options.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(jaldi PRIVATE JALDI_VERSION="${PROJECT_VERSION}")
target_link_libraries(jaldi PRIVATE jaldi_planner)
