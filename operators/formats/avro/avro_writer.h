#pragma once

#include "operators/formats/format.h"

namespace jaldi {

inline constexpr std::string_view kAvroMagic = "Obj\1";
inline constexpr std::size_t kAvroSyncBytes = 16;

/// Writes by the schema in avro.schema.literal, or else by the one that Hive would make of the columns.
std::unique_ptr<FormatWriter> make_avro_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                               const FormatProperties& properties);

}  // namespace jaldi
