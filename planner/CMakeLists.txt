jaldi_layer(planner)
target_link_libraries(jaldi_planner PUBLIC jaldi_operators PRIVATE PkgConfig::sqlite)
# Planning is a small share of any query's time, and of the build's a large one.
target_compile_options(jaldi_planner PRIVATE $<$<CONFIG:Release>:-O1>)
