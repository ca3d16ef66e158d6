jaldi_layer(planner)
target_link_libraries(jaldi_planner PUBLIC jaldi_operators PRIVATE PkgConfig::sqlite ${MARIADB_LIBRARY} pugixml::pugixml)
jaldi_thrift(jaldi_planner catalog/hive/hms.thrift Service)
# Planning is a small share of any query's time, and of the build's a large one.
target_compile_options(jaldi_planner PRIVATE $<$<CONFIG:Release>:-O1>)

# These folders' files are small and spend their compile time on the same headers, so each folder is one unit.
set_target_properties(jaldi_planner PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder sql catalog catalog/sql catalog/hive binder session session/ddl plan statistics compiler dag_file)
  file(GLOB sources ${folder}/*.cpp)
  string(REPLACE "/" "_" group ${folder})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()
