jaldi_layer(operators)
target_link_libraries(jaldi_operators
  PUBLIC jaldi_engine
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared ${ORC_LIBRARY} hwy::hwy hwy::hwy_contrib
          PkgConfig::lz4 PkgConfig::zstd PkgConfig::deflate PkgConfig::pcre2 PkgConfig::utf8proc)
