# Nothing links this: runtime/io/s3_module.cpp loads it when it is needed.
add_library(jaldi_s3 MODULE s3_file_system.cpp)
target_link_libraries(jaldi_s3 PRIVATE jaldi_runtime Arrow::arrow_shared)
target_link_options(jaldi_s3 PRIVATE LINKER:--exclude-libs,ALL)
jaldi_standard_libraries_first(jaldi_s3)
set_target_properties(jaldi_s3 PROPERTIES
  PREFIX "" SUFFIX "" OUTPUT_NAME ${JALDI_S3_MODULE} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
