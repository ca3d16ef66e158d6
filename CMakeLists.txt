cmake_minimum_required(VERSION 3.28)
include(cmake/environment.cmake)
project(jaldi VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Each version loads only its own.
set(JALDI_S3_MODULE libjaldi_s3-${PROJECT_VERSION}.so)

include(GNUInstallDirs)
include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

add_subdirectory(runtime)
add_subdirectory(engine)
add_subdirectory(operators)
add_subdirectory(planner)
add_subdirectory(tools)
include(cmake/install.cmake)

if(NOT SKBUILD)
  enable_testing()
  add_subdirectory(tests)
endif()
