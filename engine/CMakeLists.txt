jaldi_layer(engine)
target_link_libraries(jaldi_engine PUBLIC jaldi_runtime protobuf::libprotobuf PRIVATE PkgConfig::utf8proc)
