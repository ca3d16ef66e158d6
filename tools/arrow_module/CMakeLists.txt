# The tests also convert with this, to compare jaldi's readers and writers with Arrow's.
add_library(jaldi_arrow_bridge STATIC from_arrow.cpp to_arrow.cpp)
target_link_libraries(jaldi_arrow_bridge PUBLIC jaldi_operators Arrow::arrow_shared)

# Nothing links this: runtime/arrow_module.cpp loads it when it is needed.
add_library(jaldi_arrow MODULE module.cpp s3_file_system.cpp)
target_link_libraries(jaldi_arrow PRIVATE jaldi_arrow_bridge)
target_link_options(jaldi_arrow PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(jaldi_arrow PROPERTIES
  PREFIX "" SUFFIX "" OUTPUT_NAME ${JALDI_ARROW_MODULE} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
