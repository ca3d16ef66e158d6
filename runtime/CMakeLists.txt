jaldi_layer(runtime)
target_link_libraries(jaldi_runtime PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS} PkgConfig::lz4 hwy::hwy hwy::hwy_contrib absl::time)
if(NOT JALDI_SANITIZE)
  target_link_libraries(jaldi_runtime PRIVATE mimalloc)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(io/s3_module.cpp PROPERTIES
  COMPILE_DEFINITIONS "JALDI_S3_MODULE=\"${JALDI_S3_MODULE}\";JALDI_BIN_TO_LIB=\"${bin_to_lib}\"")
# Asio has fences that ThreadSanitizer cannot see, beside the locks that it can.
set_source_files_properties(thread_pool.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
