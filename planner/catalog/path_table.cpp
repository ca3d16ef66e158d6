#include "planner/catalog/path_table.h"

#include <algorithm>
#include <set>

#include "operators/formats/format.h"
#include "operators/write/partition_path.h"
#include "planner/catalog/glob.h"
#include "planner/catalog/location.h"
#include "planner/catalog/partitions.h"
#include "runtime/error.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::string_view value_text(std::string_view folder) { return folder.substr(folder.find('=') + 1); }

Field infer_column(const std::set<std::string>& names, std::size_t level) {
  const std::string_view first = partition_folders(*names.begin())[level];
  Field column{to_lower(unescape_path_name(first.substr(0, first.find('='))))};
  const auto keeps_spelling = [&](const std::string& name) {
    const std::string_view folder = partition_folders(name)[level];
    const std::optional<Value> value = parse_partition_folder(column, folder);
    return value && value_text(partition_folder(column, *value)) == value_text(folder);
  };
  for (const TypeKind kind : {TypeKind::kInt, TypeKind::kBigInt, TypeKind::kDate, TypeKind::kString}) {
    column.type = kind;
    if (std::ranges::all_of(names, keeps_spelling)) break;
  }
  return column;
}

/// Those that differ from their defaults, which all leave the matter to inference.
FormatProperties inference_settings(const Settings& settings) {
  FormatProperties properties;
  for (const auto& [name, value] : settings.overrides()) {
    const SettingInfo* known =
        name.starts_with("jaldi.csv.") || name.starts_with("jaldi.files.") ? find_setting(name) : nullptr;
    if (known == nullptr || equals_ignoring_case(value, known->default_value)) continue;
    const bool is_number = known->type == SettingType::kBytes;
    properties[name] = is_number ? std::to_string(settings.get(Setting<std::int64_t>{name})) : value;
  }
  return properties;
}

std::vector<FileStatus> matching_files(FileSystem& files, const std::string& pattern) {
  std::vector<FileStatus> data;
  for (FileStatus& match : expand_glob(files, pattern)) {
    std::ranges::move(match.is_directory ? list_data_files(files, match.path) : std::vector{std::move(match)},
                      std::back_inserter(data));
  }
  return data;
}

}  // namespace

std::string partition_name(const std::string& root, const std::string& file) {
  std::vector<std::string_view> folders = partition_folders(std::string_view(file).substr(root.size()));
  if (!folders.empty()) folders.pop_back();
  std::string name;
  for (const std::string_view folder : folders) {
    if (folder.empty()) continue;
    if (folder.find('=') == std::string_view::npos) break;
    name += (name.empty() ? "" : "/") + std::string(folder);
  }
  return name;
}

Schema infer_partition_columns(const Table& table, const std::set<std::string>& names) {
  const std::size_t levels = partition_folders(*names.rbegin()).size();
  if (std::ranges::any_of(names,
                          [&](const auto& name) { return partition_folders(name).size() != levels; })) {
    throw Error(ErrorCode::kData, "the files under '" + table.location + "' are not all partitioned alike");
  }
  Schema columns;
  std::size_t in_files = 0;
  for (std::size_t level = 0; level < levels; ++level) {
    columns.push_back(infer_column(names, level));
    in_files += std::ranges::find(table.columns, columns.back().name, &Field::name) != table.columns.end();
  }
  if (in_files == 0) return columns;
  if (in_files == levels) return {};
  throw Error(ErrorCode::kUnsupported,
              "the files under '" + table.location + "' hold some of their partition columns but not all");
}

PathTable describe_path(const std::string& format, std::string_view path, FileSystem& files,
                        const Settings& settings) {
  const std::string pattern = absolute_location(path);
  const bool is_pattern = before_wildcards(pattern) != pattern && !files.status(pattern);
  Table table{.name = std::string(path),
              .format = format == "tsv" ? "csv" : format,
              .properties = inference_settings(settings),
              .location = is_pattern ? std::string(before_wildcards(pattern)) : pattern,
              .external = true};
  if (format == "tsv") table.properties["jaldi.csv.delimiter"] = "tab";
  const std::vector<FileStatus> data =
      is_pattern ? matching_files(files, pattern) : list_data_files(files, pattern);
  if (data.empty()) throw Error(ErrorCode::kIo, "there are no data files under '" + pattern + "'");
  table.columns = find_format(table.format).infer_table(files, data, table.properties);
  for (Field& column : table.columns) column.name = to_lower(column.name);

  std::set<std::string> names;
  std::vector<PartitionRecord> records;
  for (const FileStatus& file : data) {
    const auto [name, is_new] = names.insert(partition_name(table.location, file.path));
    if (is_pattern) records.push_back({*name, file.path});
    if (!is_pattern && is_new)
      records.push_back({*name, name->empty() ? pattern : child_location(pattern, *name)});
  }
  table.partition_columns = infer_partition_columns(table, names);
  std::vector<Partition> partitions = typed_partitions(table, records);
  return {std::move(table), std::move(partitions)};
}

}  // namespace jaldi
