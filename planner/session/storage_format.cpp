#include "planner/session/storage_format.h"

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
});

constexpr std::array<std::string_view, 4> kRoleNames{"file format", "SerDe", "input format", "output format"};

std::string_view format_of(Role role, const std::string& text, std::optional<Span> span) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.role == role && equals_ignoring_case(spelling.text, text)) return spelling.format;
  }
  throw Error(ErrorCode::kUnsupported,
              std::string(kRoleNames[static_cast<std::size_t>(role)]) + " '" + text + "' is not supported",
              span, "the formats are TEXTFILE, ORC and PARQUET");
}

}  // namespace

std::string storage_format(const ast::StorageClauses& clauses, const Settings& settings) {
  std::optional<std::string_view> format;
  if (clauses.format) format = format_of(kStoredAs, clauses.format->text, clauses.format->span);
  const auto add = [&](Role role, const std::optional<ast::Text>& name) {
    if (!name) return;
    const std::string_view named = format_of(role, name->value, name->span);
    if (format && named != *format) {
      throw Error(ErrorCode::kUnsupported,
                  "this class is for " + stored_as_name(named) + ", not " + stored_as_name(*format),
                  name->span);
    }
    format = named;
  };
  add(kInputFormat, clauses.input_format);
  add(kOutputFormat, clauses.output_format);
  add(kSerDe, clauses.serde);
  return std::string(format ? *format : format_of(kStoredAs, settings.get(settings::kDefaultFileFormat), {}));
}

std::string stored_as_name(std::string_view format) {
  const auto* spelling = std::ranges::find(kSpellings, format, &Spelling::format);
  if (spelling == kSpellings.end()) internal_error("a table's format has no name");
  return std::string(spelling->text);
}

StorageClasses storage_classes(std::string_view format) {
  // A SerDe of lines has no file classes but those of text.
  const auto usual = [&](Role role) {
    for (const std::string_view owner : {format, std::string_view("text")}) {
      for (const Spelling& spelling : kSpellings) {
        if (spelling.role == role && spelling.format == owner) return std::string(spelling.text);
      }
    }
    internal_error("text has no class");
  };
  return {usual(kSerDe), usual(kInputFormat), usual(kOutputFormat)};
}

}  // namespace jaldi
