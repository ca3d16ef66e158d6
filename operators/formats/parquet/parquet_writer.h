#pragma once

#include <memory>

#include "operators/formats/format.h"

namespace jaldi {

/// Writes the physical types that Hive writes. Honours the parquet.* properties that docs/columnar.md lists.
std::unique_ptr<FormatWriter> make_parquet_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                  const FormatProperties& properties);

}  // namespace jaldi
