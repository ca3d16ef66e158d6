#pragma once

#include "operators/formats/json/json_rules.h"

namespace jaldi {

/// Writes an object for each row, as Hive's JsonSerDe does.
std::unique_ptr<FormatWriter> make_json_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                               const FormatProperties& properties, JsonDialect dialect);

}  // namespace jaldi
