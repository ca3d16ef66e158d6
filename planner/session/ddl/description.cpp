#include "planner/session/ddl/description.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "operators/write/partition_path.h"
#include "planner/catalog/partitions.h"
#include "planner/catalog/storage_format.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_statistics.h"
#include "planner/session/ddl/table_text.h"
#include "planner/session/transaction.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::size_t kCellWidth = 20;

std::string escaped_as_in_java(std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\n\r\t", kEscapes = "\"\\nrt", kDigits = "0123456789ABCDEF";
  std::string escaped;
  for (const char c : text) {
    if (const std::size_t at = kSpecial.find(c); at != std::string_view::npos) {
      escaped += {'\\', kEscapes[at]};
    } else if (c >= 0 && c < ' ') {
      escaped += {'\\', 'u', '0', '0', kDigits[c / 16], kDigits[c % 16]};
    } else {
      escaped += c;
    }
  }
  return escaped;
}

/// As Java prints a list.
std::string bracketed(std::span<const std::string> items) { return "[" + join(items, ", ") + "]"; }

std::string java_date(std::time_t seconds) {
  std::tm local{};
  std::array<char, 64> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%a %b %d %T %Z %Y", localtime_r(&seconds, &local))};
}

std::string values_text(const PartitionRecord& partition) {
  std::vector<std::string> values;
  for (const std::string_view folder : partition_folders(partition.name))
    values.push_back(unescape_path_name(folder.substr(folder.find('=') + 1)));
  return bracketed(values);
}

/// The facts of a storage descriptor, as both styles spell them.
struct StorageText {
  explicit StorageText(const Table& table)
      : classes(storage_classes(table.view_text ? "text" : table.format)),
        skewed_values("[" + spelled_list(table.skew.keys, bracketed) + "]") {
    if (table.view_text) classes.serde = "null";
    if (!table.bucketing) return;
    buckets = std::to_string(table.bucketing->buckets);
    bucket_columns = bracketed(table.bucketing->columns);
    const auto order = [](const Bucketing::SortColumn& column) {
      return "Order(col:" + column.name + ", order:" + (column.descending ? "0)" : "1)");
    };
    sort_columns = "[" + spelled_list(table.bucketing->sorted_by, order) + "]";
  }

  StorageClasses classes;
  std::string skewed_values;
  std::string buckets = "-1";
  std::string bucket_columns = "[]";
  std::string sort_columns = "[]";
};

void describe_storage(const Table& table, Description& out) {
  const StorageText storage(table);
  out.add_section("# Storage Information");
  out.add({"SerDe Library:", storage.classes.serde});
  out.add({"InputFormat:", storage.classes.input_format});
  out.add({"OutputFormat:", storage.classes.output_format});
  out.add({"Compressed:", "No"});
  out.add({"Num Buckets:", storage.buckets});
  out.add({"Bucket Columns:", storage.bucket_columns});
  out.add({"Sort Columns:", storage.sort_columns});
  if (!table.skew.columns.empty()) {
    out.add({"Skewed Columns:", bracketed(table.skew.columns)});
    out.add({"Skewed Values:", storage.skewed_values});
  }
  if (!table.view_text) out.add_properties("Storage Desc Params:", shown_serde_properties(table));
}

void describe_constraint(const Constraint& constraint, Description& out) {
  using enum Constraint::Kind;
  out.add({"Constraint Name:", constraint.name});
  if (constraint.columns.empty()) out.add({"Column Name:null", "Check Value:" + constraint.expression});
  for (std::size_t i = 0; i < constraint.columns.size(); ++i) {
    const std::string column = "Column Name:" + constraint.columns[i];
    const std::string sequence = "Key Sequence:" + std::to_string(i + 1);
    if (constraint.kind == kPrimaryKey || constraint.kind == kNotNull) {
      out.add({"Column Name:", constraint.columns[i]});
    } else if (constraint.kind == kUnique) {
      out.add({column, sequence});
    } else if (constraint.kind == kForeignKey) {
      const std::string parent = constraint.parent_database + "." + constraint.parent_table;
      out.add({"Parent Column Name:" + parent + "." + constraint.parent_columns[i], column, sequence});
    } else {
      out.add(
          {column, (constraint.kind == kCheck ? "Check Value:" : "Default Value:") + constraint.expression});
    }
  }
  if (constraint.kind != kPrimaryKey) out.add_heading("");
}

void describe_constraints(const Table& table, Description& out) {
  constexpr std::array kTitles{"# Primary Key",          "# Foreign Keys",        "# Unique Constraints",
                               "# Not Null Constraints", "# Default Constraints", "# Check Constraints"};
  std::vector<Constraint> constraints = table.constraints;
  std::ranges::stable_sort(constraints, {}, &Constraint::kind);
  if (!constraints.empty()) out.add_section("# Constraints");
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    if (i == 0 || constraints[i].kind != constraints[i - 1].kind) {
      out.add_section(kTitles[static_cast<std::size_t>(constraints[i].kind)]);
      out.add({"Table:", table.full_name()});
    }
    describe_constraint(constraints[i], out);
  }
}

void describe_query(std::string label, const std::string& text, Description& out) {
  for (const std::string& line : lines_of(text)) out.add({std::exchange(label, ""), line});
}

std::string fields_text(const Schema& columns, const Table& table) {
  const auto field = [&](const Field& column) {
    const auto comment = table.comments.find(column.name);
    return "FieldSchema(name:" + column.name + ", type:" + column.type.to_string() +
           ", comment:" + (comment == table.comments.end() ? "null" : comment->second) + ")";
  };
  return "[" + spelled_list(columns, field) + "]";
}

std::string descriptor_text(const Table& table, const std::string& location) {
  const StorageText storage(table);
  return "StorageDescriptor(cols:" + fields_text(table.columns, table) +
         ", location:" + (table.view_text ? "null" : location_uri(location)) +
         ", inputFormat:" + storage.classes.input_format + ", outputFormat:" + storage.classes.output_format +
         ", compressed:false, numBuckets:" + storage.buckets +
         ", serdeInfo:SerDeInfo(name:null, serializationLib:" + storage.classes.serde +
         ", parameters:" + parameters_text(shown_serde_properties(table)) +
         "), bucketCols:" + storage.bucket_columns + ", sortCols:" + storage.sort_columns +
         ", parameters:{}, skewedInfo:SkewedInfo(skewedColNames:" + bracketed(table.skew.columns) +
         ", skewedColValues:" + storage.skewed_values +
         ", skewedColValueLocationMaps:{}), storedAsSubDirectories:false)";
}

/// Partitions keep no time of their own.
std::int64_t time_of(const PartitionRecord& partition, FileSystem& files) {
  return files.status(partition.location).value_or(FileStatus()).modified_nanos / 1'000'000'000;
}

}  // namespace

void Description::add(std::vector<std::string> cells) {
  const std::string first = padded(cells.front());
  add_heading(first, {cells.begin() + 1, cells.end()});
}

void Description::add_heading(std::string text, std::vector<std::string> cells) {
  std::vector<std::string>& row = rows_.emplace_back(1, std::move(text));
  for (std::string& cell : cells) row.push_back(padded(std::move(cell)));
  row.resize(columns_.size(), is_padded_ ? " " : "");
}

void Description::add_section(const std::string& title) {
  add_heading("");
  add_heading(title);
}

void Description::add_properties(const std::string& title, const ast::Properties& properties) {
  add_heading(title);
  for (const auto& [key, value] : properties) add_heading("", {key, escaped_as_in_java(value)});
}

std::string Description::padded(std::string text) const {
  if (is_padded_ && text.size() < kCellWidth) text.resize(kCellWidth, ' ');
  return text;
}

ast::Properties shown_parameters(const Table& table, const PartitionRecord* partition,
                                 SessionState& session) {
  if (table.view_text) return partition ? ast::Properties() : shown_table_properties(table);
  session.transaction().lock_to_read(table.location);
  const std::vector<PartitionRecord> folders =
      partition ? std::vector{*partition} : require_folders({}, table, session);
  ast::Properties shown = basic_statistics(table, folders, session);
  if (partition) {
    shown["transient_lastDdlTime"] = std::to_string(time_of(*partition, session.files()));
    return shown;
  }
  if (!table.partition_columns.empty()) shown["numPartitions"] = std::to_string(folders.size());
  shown.merge(shown_table_properties(table));
  return shown;
}

void describe_details(const Table& table, const PartitionRecord* partition, Description& out,
                      SessionState& session) {
  out.add_section(partition ? "# Detailed Partition Information" : "# Detailed Table Information");
  if (partition) out.add({"Partition Value:", values_text(*partition)});
  out.add({"Database:", table.database});
  if (partition) out.add({"Table:", table.name});
  if (!partition) out.add({"OwnerType:", "USER"});
  if (!partition) out.add({"Owner:", table.owner});
  out.add({"CreateTime:", java_date(partition ? time_of(*partition, session.files()) : table.created)});
  out.add({"LastAccessTime:", "UNKNOWN"});
  if (!partition) out.add({"Retention:", "0"});
  if (!table.view_text)
    out.add({"Location:", location_uri(partition ? partition->location : table.location)});
  if (!partition) out.add({"Table Type:", table_type(table)});
  out.add_properties(partition ? "Partition Parameters:" : "Table Parameters:",
                     shown_parameters(table, partition, session));
  describe_storage(table, out);
  if (table.view_text) {
    out.add_section("# View Information");
    for (const char* label : {"Original Query:", "Expanded Query:"})
      describe_query(label, *table.view_text, out);
  }
  describe_constraints(table, out);
}

void describe_on_one_line(const Table& table, const PartitionRecord* partition, Description& out,
                          SessionState& session) {
  const std::string parameters =
      ", parameters:" + parameters_text(shown_parameters(table, partition, session));
  const std::string query = table.view_text.value_or("null");
  const std::string text =
      partition
          ? "Partition(values:" + values_text(*partition) + ", dbName:" + table.database +
                ", tableName:" + table.name +
                ", createTime:" + std::to_string(time_of(*partition, session.files())) +
                ", lastAccessTime:0, sd:" + descriptor_text(table, partition->location) + parameters + ")"
          : "Table(tableName:" + table.name + ", dbName:" + table.database + ", owner:" + table.owner +
                ", createTime:" + std::to_string(table.created) +
                ", lastAccessTime:0, retention:0, sd:" + descriptor_text(table, table.location) +
                ", partitionKeys:" + fields_text(table.partition_columns, table) + parameters +
                ", viewOriginalText:" + query + ", viewExpandedText:" + query +
                ", tableType:" + table_type(table) + ")";
  out.add_heading("");
  out.add_heading(partition ? "Detailed Partition Information" : "Detailed Table Information",
                  {escaped_as_in_java(text)});
}

}  // namespace jaldi
