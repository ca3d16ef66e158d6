#include "operators/formats/format.h"

#include <algorithm>

#include "operators/formats/row_formats.h"
#include "runtime/error.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::pair<std::string_view, const Format& (*)()> kFormats[]{{"parquet", parquet_format},
                                                                      {"orc", orc_format},
                                                                      {"avro", avro_format},
                                                                      {"text", text_format},
                                                                      {"csv", csv_format},
                                                                      {"json", json_format},
                                                                      {"multidelimit", multi_delimit_format},
                                                                      {"opencsv", open_csv_format},
                                                                      {"regex", regex_format},
                                                                      {"jsonfile", hive_json_format},
                                                                      {"openxjson", openx_json_format}};

}  // namespace

Schema Format::infer_schema(std::unique_ptr<InputFile> file) const {
  throw Error(ErrorCode::kInvalid,
              "the text file '" + file->path() + "' does not record its columns: declare them");
}

Schema Format::infer_table(FileSystem& files, std::span<const FileStatus> data,
                           FormatProperties& /*properties*/) const {
  const auto filled = std::ranges::find_if(data, [](const FileStatus& file) { return file.size > 0; });
  return infer_schema(files.open((filled == data.end() ? data.front() : *filled).path));
}

bool is_builtin_format(std::string_view name) {
  return std::ranges::any_of(kFormats, [&](const auto& format) { return format.first == name; });
}

const Format& find_format(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& [known, format] : kFormats) {
    if (name == known) return format();
    names.emplace_back(known);
  }
  throw Error(ErrorCode::kUnsupported,
              "unknown file format '" + std::string(name) + "'; the formats are " + join(names, ", "), {},
              name.find('.') == std::string_view::npos ? "" : "load its plug-in first, as with ADD JAR");
}

}  // namespace jaldi
