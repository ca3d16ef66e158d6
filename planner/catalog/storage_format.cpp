#include "planner/catalog/storage_format.h"

#include <algorithm>
#include <array>

#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

enum class Role { kStoredAs, kSerDe, kInputFormat, kOutputFormat };

struct Spelling {
  std::string_view format;
  Role role;
  std::string_view text;
};

using enum Role;

/// A format's usual name comes before its others.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"text", kStoredAs, "TEXTFILE"},
    {"text", kSerDe, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
    {"text", kInputFormat, "org.apache.hadoop.mapred.TextInputFormat"},
    {"text", kOutputFormat, "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"},
    {"text", kOutputFormat, "org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat"},
    {"orc", kStoredAs, "ORC"},
    {"orc", kStoredAs, "ORCFILE"},
    {"orc", kSerDe, "org.apache.hadoop.hive.ql.io.orc.OrcSerde"},
    {"orc", kInputFormat, "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"},
    {"orc", kOutputFormat, "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat"},
    {"parquet", kStoredAs, "PARQUET"},
    {"parquet", kStoredAs, "PARQUETFILE"},
    {"parquet", kSerDe, "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"},
    {"parquet", kSerDe, "parquet.hive.serde.ParquetHiveSerDe"},
    {"parquet", kInputFormat, "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"},
    {"parquet", kInputFormat, "parquet.hive.DeprecatedParquetInputFormat"},
    {"parquet", kOutputFormat, "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"},
    {"parquet", kOutputFormat, "parquet.hive.DeprecatedParquetOutputFormat"},
    {"avro", kStoredAs, "AVRO"},
    {"avro", kStoredAs, "AVROFILE"},
    {"avro", kSerDe, "org.apache.hadoop.hive.serde2.avro.AvroSerDe"},
    {"avro", kInputFormat, "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat"},
    {"avro", kOutputFormat, "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat"},
    // These SerDes read and write lines, through the file classes of text.
    {"jsonfile", kStoredAs, "JSONFILE"},
    {"jsonfile", kSerDe, "org.apache.hadoop.hive.serde2.JsonSerDe"},
    {"jsonfile", kSerDe, "org.apache.hive.hcatalog.data.JsonSerDe"},
    {"jsonfile", kSerDe, "org.apache.hcatalog.data.JsonSerDe"},
    {"openxjson", kSerDe, "org.openx.data.jsonserde.JsonSerDe"},
    {"opencsv", kSerDe, "org.apache.hadoop.hive.serde2.OpenCSVSerde"},
    {"opencsv", kSerDe, "com.bizo.hive.serde.csv.CSVSerde"},
    {"regex", kSerDe, "org.apache.hadoop.hive.serde2.RegexSerDe"},
    {"regex", kSerDe, "org.apache.hadoop.hive.contrib.serde2.RegexSerDe"},
    {"multidelimit", kSerDe, "org.apache.hadoop.hive.serde2.MultiDelimitSerDe"},
    {"multidelimit", kSerDe, "org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe"},
});

constexpr std::array<std::string_view, 4> kRoleNames{"file format", "SerDe", "input format", "output format"};

std::optional<std::string_view> find_spelling(Role role, const std::string& text) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.role == role && equals_ignoring_case(spelling.text, text)) return spelling.format;
  }
  return std::nullopt;
}

std::string_view format_of(Role role, const std::string& text, std::optional<Span> span) {
  if (const std::optional<std::string_view> format = find_spelling(role, text)) return *format;
  throw Error(
      ErrorCode::kUnsupported,
      std::string(kRoleNames[static_cast<std::size_t>(role)]) + " '" + text + "' is not supported", span,
      role == kSerDe ? "the SerDes are those of ORC, Parquet and Avro, LazySimpleSerDe, "
                       "MultiDelimitSerDe, OpenCSVSerde, RegexSerDe and JsonSerDe; a plug-in can add others"
                     : "the formats are TEXTFILE, JSONFILE, AVRO, ORC and PARQUET");
}

/// The format whose input and output classes serve this one.
std::string_view container_of(std::string_view format) {
  const auto has_own = [&](const Spelling& spelling) {
    return spelling.format == format && spelling.role == kInputFormat;
  };
  return std::ranges::any_of(kSpellings, has_own) ? format : "text";
}

std::string stored_as_name(std::string_view format) {
  const auto* spelling = std::ranges::find(kSpellings, format, &Spelling::format);
  if (spelling == kSpellings.end()) internal_error("a table's format has no name");
  return std::string(spelling->text);
}

}  // namespace

std::string storage_format(const ast::StorageClauses& clauses, const Settings& settings,
                           const FunctionRegistry& functions) {
  // A plug-in's format does the work of all three classes.
  for (const auto* name : {&clauses.serde, &clauses.input_format}) {
    if (*name && functions.has_added_format((*name)->value)) return (*name)->value;
  }
  std::optional<std::string_view> format;
  if (clauses.format) format = format_of(kStoredAs, clauses.format->text, clauses.format->span);
  const auto add = [&](Role role, const std::optional<ast::Text>& name) {
    if (!name) return;
    const std::string_view named = format_of(role, name->value, name->span);
    if (format && container_of(named) != container_of(*format)) {
      throw Error(ErrorCode::kUnsupported,
                  "this class is for " + stored_as_name(container_of(named)) + ", not " +
                      stored_as_name(container_of(*format)),
                  name->span);
    }
    format = named;
  };
  add(kInputFormat, clauses.input_format);
  add(kOutputFormat, clauses.output_format);
  add(kSerDe, clauses.serde);
  return std::string(format ? *format : format_of(kStoredAs, settings.get(settings::kDefaultFileFormat), {}));
}

StorageClasses storage_classes(std::string_view format) {
  const auto usual = [&](Role role) {
    for (const Spelling& spelling : kSpellings) {
      if (spelling.role == role && spelling.format == (role == kSerDe ? format : container_of(format)))
        return std::string(spelling.text);
    }
    return std::string(format);
  };
  return {usual(kSerDe), usual(kInputFormat), usual(kOutputFormat)};
}

std::string format_of_classes(const StorageClasses& classes) {
  const std::optional<std::string_view> format = find_spelling(kSerDe, classes.serde);
  if (!format) return classes.serde;
  const bool fits = find_spelling(kInputFormat, classes.input_format) == container_of(*format);
  return fits ? std::string(*format) : classes.input_format;
}

}  // namespace jaldi
