file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h ${PROJECT_SOURCE_DIR}/operators/include/*.h)

add_library(jaldi_api_objects OBJECT ${sources})
target_include_directories(jaldi_api_objects PUBLIC include)
target_link_libraries(jaldi_api_objects PUBLIC jaldi_planner)

# The one library that users link. It holds all the layers, and exports only the public classes.
add_library(jaldi_api SHARED)
add_library(jaldi::jaldi ALIAS jaldi_api)
target_sources(jaldi_api PUBLIC FILE_SET HEADERS BASE_DIRS include ${PROJECT_SOURCE_DIR}/operators/include
  FILES ${headers})
target_compile_features(jaldi_api PUBLIC cxx_std_20)
target_link_libraries(jaldi_api PRIVATE jaldi_api_objects)
add_dependencies(jaldi_api jaldi_s3)
target_link_options(jaldi_api PRIVATE LINKER:--exclude-libs,ALL)
jaldi_standard_libraries_first(jaldi_api)
set_target_properties(jaldi_api PROPERTIES
  OUTPUT_NAME jaldi
  EXPORT_NAME jaldi
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The loops over rows are in the public headers, and so in the user's program. The files here run once a batch
# at most, and spend their compile time on the same headers.
target_compile_options(jaldi_api_objects PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(jaldi_api_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder . rows steps)
  file(GLOB group ${folder}/*.cpp)
  string(REPLACE . top name ${folder})
  set_source_files_properties(${group} PROPERTIES UNITY_GROUP ${name})
endforeach()
