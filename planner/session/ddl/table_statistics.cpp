#include "planner/session/ddl/table_statistics.h"

#include <charconv>

#include "operators/formats/format.h"
#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

constexpr const char* kFilesDigest = "files";

std::string digest_of(std::span<const FileStatus> files) {
  std::string text;
  for (const FileStatus& file : files)
    text += std::to_string(file.size) + " " + std::to_string(file.modified_nanos) + "\n";
  return std::to_string(hash_bytes(text.data(), text.size()));
}

std::optional<std::uint64_t> rows_in_footers(const Table& layout, std::span<const FileStatus> files,
                                             FileSystem& file_system) {
  std::uint64_t rows = 0;
  for (const FileStatus& file : files) {
    if (file.size == 0) continue;
    if (layout.format != "orc" && layout.format != "parquet") return std::nullopt;
    try {
      const auto opened =
          find_format(layout.format).open(file_system.open(file.path), layout.columns, layout.properties);
      for (std::size_t split = 0; split < opened->split_count(); ++split)
        rows += opened->estimated_rows(split);
    } catch (const Error&) {
      return std::nullopt;  // People describe a table to find out why it cannot be read.
    }
  }
  return rows;
}

std::optional<std::uint64_t> recorded_rows(RecordedStatistics statistics) {
  const std::string& text = statistics[""]["numRows"];
  std::uint64_t rows = 0;
  return std::from_chars(text.data(), text.data() + text.size(), rows).ec == std::errc() ? std::optional(rows)
                                                                                         : std::nullopt;
}

}  // namespace

std::vector<FileStatus> files_of(std::span<const PartitionRecord> partitions, FileSystem& files) {
  std::vector<FileStatus> found;
  for (const PartitionRecord& partition : partitions) {
    if (files.status(partition.location))
      std::ranges::move(list_data_files(files, partition.location), std::back_inserter(found));
  }
  return found;
}

RecordedStatistics valid_statistics(const Table& table, const std::string& partition,
                                    std::span<const FileStatus> files, Catalog& catalog) {
  RecordedStatistics statistics = catalog.statistics(table, partition);
  return statistics[""][kFilesDigest] == digest_of(files) ? statistics : RecordedStatistics();
}

void record_statistics(const Table& table, const std::string& partition, std::span<const FileStatus> files,
                       const RecordedStatistics& added, Catalog& catalog) {
  RecordedStatistics statistics = valid_statistics(table, partition, files, catalog);
  for (const auto& [column, figures] : added) {
    for (const auto& [figure, value] : figures) statistics[column][figure] = value;
  }
  statistics[""][kFilesDigest] = digest_of(files);
  catalog.set_statistics(table, partition, statistics);
}

ast::Properties basic_statistics(const Table& table, std::span<const PartitionRecord> partitions,
                                 SessionState& session) {
  std::uint64_t file_count = 0, bytes = 0;
  std::optional<std::uint64_t> total_rows = 0;
  ast::Properties shown;
  for (const PartitionRecord& partition : partitions) {
    const std::vector<FileStatus> files = files_of({&partition, 1}, session.files());
    file_count += files.size();
    for (const FileStatus& file : files) bytes += file.size;
    RecordedStatistics recorded = valid_statistics(table, partition.name, files, session.catalog());
    if (partitions.size() == 1 && recorded[""].contains("rawDataSize"))
      shown["rawDataSize"] = recorded[""]["rawDataSize"];
    std::optional<std::uint64_t> rows = recorded_rows(std::move(recorded));
    if (!rows && total_rows)
      rows = rows_in_footers(partition.layout ? *partition.layout : table, files, session.files());
    total_rows = rows && total_rows ? std::optional(*rows + *total_rows) : std::nullopt;
  }
  shown["numFiles"] = std::to_string(file_count);
  shown["totalSize"] = std::to_string(bytes);
  if (total_rows) {
    shown["numRows"] = std::to_string(*total_rows);
    shown["COLUMN_STATS_ACCURATE"] = R"({"BASIC_STATS":"true"})";
  }
  return shown;
}

}  // namespace jaldi
