jaldi_layer(operators)
# The public headers in C.
target_include_directories(jaldi_operators PUBLIC include)
target_link_libraries(jaldi_operators
  PUBLIC jaldi_engine
  PRIVATE ${CMAKE_DL_LIBS} ${ICONV_LIBRARY} hwy::hwy hwy::hwy_contrib
          ${SNAPPY_LIBRARY} ${BZIP2_LIBRARY} ${ISAL_LIBRARY} PkgConfig::zlib PkgConfig::brotli
          PkgConfig::lz4 PkgConfig::zstd PkgConfig::deflate PkgConfig::pcre2 PkgConfig::utf8proc
          simdjson::simdjson OpenSSL::Crypto pugixml::pugixml)

# For these kernels, the Highway targets left out would compile to the same code as their neighbours.
set_source_files_properties(expression/simd_kernels.cpp expression/plain_kernels.cpp formats/text/string_fields.cpp
  formats/bit_unpacking.cpp formats/orc/run_kernels.cpp functions/json/json_index.cpp
  formats/presence_kernels.cpp formats/parquet/whole_runs.cpp expression/bitmap_lookup.cpp
  PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(HWY_SSE2|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
# This one gains by compressing bytes, which the first AVX-512 cannot.
set_source_files_properties(formats/text/mark_finder.cpp PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(HWY_SSE2|HWY_SSE4|HWY_AVX3|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
# These gain only by the shifts that come with AVX2.
set_source_files_properties(formats/codecs/deflate.cpp formats/codecs/zstd_loops.cpp PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(HWY_SSE2|HWY_SSE4|(HWY_AVX2-1))")
# And this one has no use for any but the first that can permute bytes.
set_source_files_properties(formats/codecs/snappy_vectors.cpp PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(HWY_SSE2|HWY_SSE4|HWY_AVX2|HWY_AVX3|(HWY_AVX3_DL-1))")
set_source_files_properties(formats/parquet/parquet_writer.cpp formats/orc/orc_writer.cpp
  PROPERTIES COMPILE_DEFINITIONS JALDI_VERSION="${PROJECT_VERSION}")
