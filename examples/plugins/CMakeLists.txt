cmake_minimum_required(VERSION 3.23)
project(jaldi_example_plugins LANGUAGES CXX)

find_package(jaldi REQUIRED)

foreach(name mask_email weighted_avg words key_value_lines number_records)
  add_library(${name} MODULE ${name}.cpp)
  target_link_libraries(${name} PRIVATE jaldi::plugin)
  target_compile_features(${name} PRIVATE cxx_std_20)
  set_target_properties(${name} PROPERTIES PREFIX "")
endforeach()
