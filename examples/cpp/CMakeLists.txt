cmake_minimum_required(VERSION 3.23)
project(jaldi_examples LANGUAGES CXX)

find_package(jaldi REQUIRED)

add_executable(word_count word_count.cpp)
target_link_libraries(word_count PRIVATE jaldi::jaldi)

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE jaldi::jaldi)
