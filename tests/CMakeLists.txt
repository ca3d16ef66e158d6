# Tests check behaviour, not speed, and compile several times faster unoptimised.
add_compile_options(-O0)
add_compile_definitions(DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC jaldi_runtime doctest::doctest)
# Models sort and compare many rows.
target_compile_options(test_support PRIVATE -O1)

# Makes the program LAYER_tests from every .cpp file under tests/LAYER.
function(jaldi_layer_tests layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${layer}_tests ${sources})
  target_link_libraries(${layer}_tests PRIVATE test_support jaldi_${layer} ${ARGN})
  add_test(NAME ${layer} COMMAND ${layer}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${layer} PROPERTIES TIMEOUT 900)
endfunction()

jaldi_layer_tests(runtime)
jaldi_layer_tests(engine)
# The format libraries are the oracles for our own decoders.
jaldi_layer_tests(operators Arrow::arrow_shared Parquet::parquet_shared ${ORC_LIBRARY} ${SNAPPY_LIBRARY} PkgConfig::zlib)
jaldi_layer_tests(planner PkgConfig::sqlite)
# With these checks, GCC cannot evaluate a constant in the Abseil table that MessageDifferencer holds.
set_source_files_properties(planner/dag_file/load_test.cpp PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
# Arrow's own library reads the streams.
jaldi_layer_tests(api Arrow::arrow_shared)
set_target_properties(api_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

file(GLOB sql_runner CONFIGURE_DEPENDS sql_runner/*.cpp)
add_executable(sql_tests ${sql_runner})
target_link_libraries(sql_tests PRIVATE test_support jaldi_planner)
add_test(NAME sql COMMAND sql_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

find_package(Python REQUIRED)
file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS command_tests)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND Python::Interpreter ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "JALDI=$<TARGET_FILE:jaldi>;JALDI_SERVICES=${JALDI_ENV}/services")
endforeach()

file(GLOB plugins CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/plugins/*.cpp)
foreach(source IN LISTS plugins)
  cmake_path(GET source STEM name)
  jaldi_plugin(${name} ${source})
endforeach()

# The sanitizers must be the first to replace the C library's calls.
if(NOT JALDI_SANITIZE)
  add_library(failing_calls MODULE faults/failing_calls.cpp)
  set_property(TEST test_crashes APPEND PROPERTY ENVIRONMENT JALDI_FAULT_LIBRARY=$<TARGET_FILE:failing_calls>)
endif()

# A sanitized library needs a sanitized program.
if(NOT JALDI_SANITIZE)
  add_test(NAME python COMMAND Python::Interpreter -m pytest -q -p jaldi_pytest -p no:cacheprovider
           -W error ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES TIMEOUT 900 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;JALDI=$<TARGET_FILE:jaldi>")

  add_test(NAME packages COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/packages/test_packages.py)
  set_tests_properties(packages PROPERTIES COST 1000 ENVIRONMENT
    "JALDI_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endif()
