name: jaldi
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx=14
  - pkg-config
  - cmake
  - ninja
  - ccache
  - mold
  # Libraries
  - libboost-headers=1.91
  - libprotobuf=7.35
  - lz4-c
  - zstd
  - libdeflate
  - snappy
  - libarrow=25
  - libparquet=25
  - orc=2.3
  - libhwy=1.4
  - cli11
  - fast_float
  - mimalloc
  - libsqlite
  - pcre2
  - libutf8proc
  - xxhash
  - simdjson
  - pugixml
  - libedit
  - openssl
  - tzdata
  # Tests and checks
  - doctest
  - clang-format=22.1
  - clang-tools=22.1
  - clang-22  # the headers that clang-tidy needs
  - graphviz
  - python=3.12
  - python-duckdb
  - pyarrow-core=25
  - minio-server
  - pip
  - ruff
  - mypy
