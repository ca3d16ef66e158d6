#pragma once

#include <memory>

#include "operators/formats/format.h"

namespace jaldi {

/// Writes the physical types that Hive writes. Honours parquet.compression (Snappy by default) and
/// parquet.block.size.
std::unique_ptr<FormatWriter> make_parquet_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                  const FormatProperties& properties);

}  // namespace jaldi
