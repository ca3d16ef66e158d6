#pragma once

#include "operators/formats/format.h"

namespace jaldi {

/// Presents a file that was opened with the `stored` columns as one with the `wanted` ones, matched by
/// position at every depth, as Hive presents an older partition to its table. Both schemas outlive the
/// result.
std::unique_ptr<FormatFile> convert_file(std::unique_ptr<FormatFile> file, const Schema& stored,
                                         const Schema& wanted);

}  // namespace jaldi
