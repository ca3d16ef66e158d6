#pragma once

#include <memory>

#include "operators/formats/format.h"

namespace jaldi {

/// Honours the orc.* properties that docs/columnar.md lists.
/// Dates before 1582 are stored as Hive stores them, in the Julian calendar. The format cannot hold a
/// fraction of the last second of 1969: as in Hive, such a timestamp reads back one second later.
std::unique_ptr<FormatWriter> make_orc_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                              const FormatProperties& properties);

}  // namespace jaldi
