# Only the benchmarks build these.
add_executable(engine_bench EXCLUDE_FROM_ALL engine_bench.cpp)
target_link_libraries(engine_bench PRIVATE jaldi_engine)

add_executable(zipf_text EXCLUDE_FROM_ALL zipf_text.cpp)

add_executable(word_count EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/cpp/word_count.cpp)
target_link_libraries(word_count PRIVATE jaldi::jaldi)

add_executable(query_bench EXCLUDE_FROM_ALL query_bench.cpp)
target_link_libraries(query_bench PRIVATE jaldi::jaldi)

jaldi_plugin(bench_plugin bench_plugin.cpp EXCLUDE_FROM_ALL)
