#include "planner/compiler/write_properties.h"

#include "runtime/setting_names.h"

namespace jaldi {
namespace {

void inherit_settings(std::string_view prefix, const Settings& settings, FormatProperties& properties) {
  for (const auto& [name, value] : settings.overrides()) {
    if (name.starts_with(prefix)) properties.try_emplace(name, value);
  }
}

/// Parquet's Java writer borrows the codec of Hadoop's output if it is one that Parquet has.
void inherit_hadoop_codec(const Settings& settings, FormatProperties& properties) {
  if (!settings.get(settings::kHadoopCompressOutput)) return;
  for (const auto& [codec, name] : {std::pair(".GzipCodec", "GZIP"),
                                    {".SnappyCodec", "SNAPPY"},
                                    {".ZStandardCodec", "ZSTD"},
                                    {".Lz4Codec", "LZ4"}}) {
    if (settings.get(settings::kOutputCodec).ends_with(codec)) {
      properties.try_emplace(std::string(settings::kParquetCodec.name), name);
    }
  }
}

}  // namespace

FormatProperties write_properties(std::string_view format, FormatProperties properties,
                                  const Settings& settings) {
  if (format == "orc") {
    inherit_settings("orc.", settings, properties);
    inherit_settings("hive.exec.orc.default.", settings, properties);
  } else if (format == "parquet") {
    inherit_settings("parquet.", settings, properties);
    inherit_settings("hive.parquet.", settings, properties);
    inherit_hadoop_codec(settings, properties);
  } else if (settings.get(settings::kCompressOutput)) {
    const Setting<std::string> codec = format == "avro" ? settings::kAvroCodec : settings::kOutputCodec;
    properties.try_emplace(std::string(codec.name), settings.get(codec));
  }
  return properties;
}

}  // namespace jaldi
