#include "planner/dag_file/bind_files.h"

#include <fnmatch.h>

#include <algorithm>

#include "operators/expression/expr_proto.h"
#include "operators/formats/format.h"
#include "planner/catalog/location.h"
#include "planner/catalog/partitions.h"
#include "planner/catalog/path_table.h"
#include "planner/dag_file/field_path.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr const char* kWildcards = "*?[";

/// What one written location stands for.
struct Found {
  /// The folder below which names such as year=2024 count.
  std::string root;
  bool is_pattern = false;
  std::vector<FileStatus> files;
};

void match_below(const std::string& folder, std::span<const std::string_view> patterns, FileSystem& files,
                 std::vector<FileStatus>& found) {
  const std::string pattern(patterns.front());
  for (const FileStatus& entry : files.list(folder)) {
    const std::string name = entry.path.substr(entry.path.rfind('/') + 1);
    const bool is_hidden = (name.starts_with('_') || name.starts_with('.')) && name[0] != pattern[0];
    if (is_hidden || fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
    if (patterns.size() == 1) {
      std::ranges::move(list_data_files(files, entry.path), std::back_inserter(found));
    } else if (entry.is_directory) {
      match_below(entry.path, patterns.subspan(1), files, found);
    }
  }
}

Found find_files(std::string path, FileSystem& files, bool must_exist) {
  if (path.empty()) throw Error(ErrorCode::kInvalid, "a location needs a path");
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  const std::size_t wildcard = path.find_first_of(kWildcards);
  const bool exists = files.status(path).has_value();
  if (exists || wildcard == std::string::npos) {
    return {path, false, exists || must_exist ? list_data_files(files, path) : std::vector<FileStatus>()};
  }
  const std::size_t slash = path.rfind('/', wildcard);
  Found found{slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1)), true};
  match_below(found.root, partition_folders(std::string_view(path).substr(slash + 1)), files, found.files);
  if (found.files.empty()) throw Error(ErrorCode::kIo, "no file matches '" + path + "'");
  return found;
}

std::string extension_of(const std::string& path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string::npos || path[dot] == '/' ? "" : to_lower(path.substr(dot + 1));
}

std::string text_format_of(const std::string& path, const proto::FileFormat& format) {
  std::string extension = extension_of(path);
  if (extension == "gz" || extension == "bz2" || extension == "zst")
    extension = extension_of(path.substr(0, path.rfind('.')));
  if (extension == "jsonl" || extension == "ndjson") extension = "json";
  const bool has_text_properties = format.properties().contains("field.delim");
  if (extension == "avro" || ((extension == "csv" || extension == "json") && !has_text_properties))
    return extension;
  return extension == "tsv" ? "tsv" : "text";
}

std::string format_of(const InputFile& file, const proto::FileFormat& format) {
  std::string head(4, '\0');
  std::string tail(4, '\0');
  if (file.size() >= 8) {
    file.read_at(0, head.size(), head.data());
    file.read_at(file.size() - tail.size(), tail.size(), tail.data());
  }
  // Text may begin as ORC does, but does not end so too. A file that was cut short still has its name.
  const std::string extension = extension_of(file.path());
  if (head == "Obj\1") return "avro";
  if (head == "PAR1" || extension == "parquet") return "parquet";
  if ((head.starts_with("ORC") && tail.starts_with("ORC")) || extension == "orc") return "orc";
  return text_format_of(file.path(), format);
}

void resolve_name(proto::FileFormat& format, const FunctionRegistry& functions) {
  if (functions.has_added_format(format.name())) return;
  format.set_name(to_lower(format.name()));
  if (format.name() == "tsv") {
    format.set_name("text");
    format.mutable_properties()->insert({"field.delim", "\t"});
  }
  within({{"format"}}, [&] { find_format(format.name()); });
}

void infer_columns(proto::Scan& scan, std::span<const Found> sources, FileSystem& files,
                   const FunctionRegistry& functions) {
  auto& properties = *scan.mutable_format()->mutable_properties();
  if (scan.format().name() == "text" && !properties.contains("field.delim")) {
    to_proto({{"line", TypeKind::kString}}, *scan.mutable_column());
    properties.insert({"serialization.last.column.takes.rest", "true"});
    // No line is NULL, as none holds a line break.
    properties.insert({"serialization.null.format", "\n"});
    return;
  }
  std::vector<FileStatus> data;
  for (const Found& source : sources)
    std::ranges::copy_if(source.files, std::back_inserter(data), &FileStatus::size);
  if (data.empty()) throw Error(ErrorCode::kInvalid, "the scan has no file to take its columns from");
  FormatProperties inferred(properties.begin(), properties.end());
  to_proto(functions.format(scan.format().name()).infer_table(files, data, inferred), *scan.mutable_column());
  for (const auto& [name, value] : inferred) properties[name] = value;
}

/// One record for each location that the scan is to have.
std::vector<PartitionRecord> records_of(std::span<const Found> sources) {
  std::vector<PartitionRecord> records;
  for (const Found& source : sources) {
    std::set<std::string> seen;
    for (const FileStatus& file : source.files) {
      const std::string name = partition_name(source.root, file.path);
      if (source.is_pattern) {
        records.push_back({name, file.path});
      } else if (seen.insert(name).second) {
        records.push_back({name, name.empty() ? source.root : child_location(source.root, name)});
      }
    }
    if (source.files.empty()) records.push_back({"", source.root});
  }
  return records;
}

void set_locations(proto::Scan& scan, std::span<const Found> sources) {
  const std::vector<PartitionRecord> records = records_of(sources);
  Table table{.columns = from_proto(scan.column()),
              .partition_columns = from_proto(scan.partition_column()),
              .location = sources.front().root};
  std::set<std::string> names;
  for (const PartitionRecord& record : records) names.insert(record.name);
  // A table's own folders are as its definition says.
  if (table.partition_columns.empty() && scan.table().empty()) {
    table.partition_columns = infer_partition_columns(table, names);
    to_proto(table.partition_columns, *scan.mutable_partition_column());
  }
  if (table.partition_columns.empty() && std::ranges::none_of(sources, &Found::is_pattern)) return;
  scan.clear_location();
  for (const Partition& partition : typed_partitions(table, records)) {
    proto::Scan::Location& location = *scan.add_location();
    location.set_path(partition.location);
    for (std::size_t column = 0; column < partition.values.size(); ++column) {
      *location.add_partition_value() =
          to_proto(Expr::literal(partition.values[column], table.partition_columns[column].type));
    }
  }
}

}  // namespace

void bind_files(proto::Scan& scan, FileSystem& files, const FunctionRegistry& functions,
                bool paths_must_exist) {
  const bool is_complete = !scan.column().empty() && !scan.format().name().empty();
  if (scan.location().empty() && !is_complete) throw Error(ErrorCode::kInvalid, "a scan needs a location");
  std::vector<Found> sources;
  const FileStatus* first = nullptr;
  for (int index = 0; index < scan.location_size(); ++index) {
    within({{"location", index}, {"path"}}, [&] {
      sources.push_back(find_files(scan.location(index).path(), files, paths_must_exist || !is_complete));
      if (sources.back().is_pattern && !scan.location(index).partition_value().empty()) {
        throw Error(ErrorCode::kInvalid,
                    "a pattern takes its partition values from the folders that it matches");
      }
    });
  }
  for (const Found& source : sources) {
    const auto filled =
        std::ranges::find_if(source.files, [](const FileStatus& file) { return file.size > 0; });
    if (!first && filled != source.files.end()) first = &*filled;
  }
  proto::FileFormat& format = *scan.mutable_format();
  if (format.name().empty()) {
    format.set_name(first ? format_of(*files.open(first->path), format)
                          : text_format_of(sources.front().root, format));
  }
  resolve_name(format, functions);
  if (!scan.bucket_column().empty() && scan.bucket_version() == 0) scan.set_bucket_version(2);
  if (scan.column().empty()) infer_columns(scan, sources, files, functions);
  const auto has_values = [](const auto& location) { return !location.partition_value().empty(); };
  if (!sources.empty() && std::ranges::none_of(scan.location(), has_values)) set_locations(scan, sources);
}

void bind_files(proto::Write& write, const FunctionRegistry& functions) {
  proto::FileFormat& format = *write.mutable_format();
  if (format.name().empty()) {
    const std::string extension = extension_of(write.path());
    format.set_name(extension == "parquet" || extension == "orc" ? extension
                                                                 : text_format_of(write.path(), format));
  }
  resolve_name(format, functions);
}

}  // namespace jaldi
