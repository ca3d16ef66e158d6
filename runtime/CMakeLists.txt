jaldi_layer(runtime)
target_link_libraries(jaldi_runtime PUBLIC Threads::Threads PRIVATE Arrow::arrow_shared PkgConfig::lz4 hwy::hwy hwy::hwy_contrib absl::time)
if(NOT JALDI_SANITIZE)
  target_link_libraries(jaldi_runtime PRIVATE mimalloc)
endif()
# Asio has fences that ThreadSanitizer cannot see, beside the locks that it can.
set_source_files_properties(thread_pool.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
