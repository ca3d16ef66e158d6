# Makes the library jaldi_NAME from every .cpp and .proto file under the current folder.
function(jaldi_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.proto)
  set(generated_root ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated_root})
  foreach(proto IN LISTS protos)
    string(REPLACE ".proto" ".pb" stem ${generated_root}/${proto})
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${generated_root} ${PROJECT_SOURCE_DIR}/${proto}
      DEPENDS ${PROJECT_SOURCE_DIR}/${proto})
    set_source_files_properties(${stem}.cc PROPERTIES COMPILE_OPTIONS "-O1;-w")
    list(APPEND sources ${stem}.cc)
  endforeach()
  add_library(jaldi_${name} STATIC ${sources})
  target_include_directories(jaldi_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${generated_root})
endfunction()

# Adds to `target` the C++ for a Thrift file of one service.
function(jaldi_thrift target file service)
  cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE source)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
  cmake_path(GET relative PARENT_PATH folder)
  cmake_path(GET relative STEM name)
  set(out ${PROJECT_BINARY_DIR}/generated/${folder})
  file(MAKE_DIRECTORY ${out})
  set(sources ${out}/${name}_types.cpp ${out}/${service}.cpp)
  add_custom_command(
    OUTPUT ${sources} ${out}/${name}_types.h ${out}/${service}.h
    COMMAND ${THRIFT_COMPILER} --gen cpp:no_skeleton,moveable_types -out ${out} ${source}
    DEPENDS ${source})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O1;-w")
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PRIVATE PkgConfig::thrift)
endfunction()

# Makes plugins/NAME.so in the build folder.
function(jaldi_plugin name source)
  add_library(${name} MODULE ${ARGN} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/operators/include ${PROJECT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
endfunction()
