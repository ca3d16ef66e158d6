#include <algorithm>
#include <array>
#include <set>

#include "operators/formats/bucket_file.h"
#include "operators/scan/data_files.h"
#include "planner/catalog/glob.h"
#include "planner/catalog/location.h"
#include "planner/catalog/path_table.h"
#include "planner/catalog/storage_format.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_folders.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

using namespace std::string_view_literals;
using PartitionFolders = std::vector<std::optional<std::string>>;

struct FileSignature {
  std::string_view magic;
  std::string_view format;
};

constexpr auto kFileSignatures = std::to_array<FileSignature>(
    {{"PAR1", "parquet"}, {"ORC", "orc"}, {"Obj\1", "avro"}, {"SEQ\6", "SequenceFile"}, {"RCF\1", "RCFile"}});

/// Empty for text. ORC and Parquet files also end with their mark, which tells them from text that begins so.
std::string_view signed_format(const InputFile& file) {
  std::string head(std::min<std::uint64_t>(file.size(), 5), '\0'), tail = head;
  file.read_at(0, head.size(), head.data());
  file.read_at(file.size() - tail.size(), tail.size(), tail.data());
  const auto is_binary = [](unsigned char c) { return c < '\t'; };
  for (const auto& [magic, format] : kFileSignatures) {
    if (!head.starts_with(magic)) continue;
    if (is_binary(magic.back()) || tail.find(magic) != std::string::npos) return format;
    // The oldest ORC files end with the length of their postscript alone.
    if (format == "orc" && tail.back() != '\n' && static_cast<unsigned char>(tail.back()) < ' ')
      return format;
  }
  return {};
}

void check_file_format(const FileStatus& file, const std::string& format, FileSystem& files) {
  if (file.size == 0) return;
  const std::string_view found = signed_format(*files.open(file.path));
  const bool is_signed = std::ranges::count(kFileSignatures, format, &FileSignature::format) > 0;
  if (found == (is_signed ? format : ""sv)) return;
  throw Error(ErrorCode::kInvalid,
              "wrong file format: '" + file.path + "' is " +
                  (found.empty() ? "not " + format : std::string(found) + ", not " + format),
              {}, "to convert it, INSERT from a table of its own format");
}

struct LoadedFiles {
  std::vector<FileStatus> files;
  /// As in Hive, files that come from several folders of a tree are never moved.
  bool are_nested = false;
};

LoadedFiles files_to_load(const ast::Text& path, const std::string& pattern, FileSystem& files) {
  LoadedFiles found;
  const std::vector<FileStatus> matches = expand_glob(files, pattern);
  for (const FileStatus& match : matches) {
    if (is_hidden(match.path) && !match.is_directory) continue;
    for (FileStatus& file : list_table_files(files, match.path)) {
      found.are_nested |=
          match.is_directory && (matches.size() > 1 || parent_location(file.path) != match.path);
      found.files.push_back(std::move(file));
    }
  }
  if (found.files.empty()) throw Error(ErrorCode::kFile, "no files match '" + path.value + "'", path.span);
  return found;
}

bool are_named_as_buckets(std::span<const FileStatus> sources, const Bucketing& bucketing) {
  std::set<std::uint32_t> seen;
  return std::ranges::all_of(sources, [&](const FileStatus& file) {
    const std::optional<std::uint32_t> bucket = bucket_of_file(file.path);
    return bucket && *bucket < bucketing.buckets && seen.insert(*bucket).second;
  });
}

/// Reads the files as rows of the table, followed by the partition columns that have no value.
void insert_rows_of(std::span<const FileStatus> sources, const ast::LoadData& load, Table table,
                    const PartitionFolders& folders, const StatementContext& context) {
  for (std::size_t i = 0; i < folders.size(); ++i) {
    if (!folders[i]) table.columns.push_back(table.partition_columns[i]);
  }
  ast::Select select;
  for (const Field& column : table.columns)
    select.items.push_back({.value = ast::Expression{ast::ColumnName{{{column.name, load.path.span}}}}});
  // Each file stands as a partition, under a name that no column can have.
  table.partition_columns = {{"FILE", TypeKind::kInt}};
  table.bucketing.reset();
  PathTable source{std::move(table)};
  for (const FileStatus& file : sources)
    source.partitions.push_back({.values = {Value::integer(0)}, .location = file.path});
  select.from = ast::From{{.source = ast::FilesByPath{.described = std::make_shared<PathTable>(source)}}};
  execute(ast::Insert{.table = load.table,
                      .overwrite = load.overwrite,
                      .partition = load.partition,
                      .query = std::make_shared<ast::Query>(ast::Query{.body = std::move(select)})},
          context);
}

void load_as_they_are(const LoadedFiles& sources, const ast::LoadData& load, const Table& table,
                      const PartitionRecord& target, SessionState& session) {
  StatementTransaction& transaction = session.transaction();
  transaction.lock_to_write(target.location);
  if (load.overwrite) {
    claim_folders(table, {&target, 1}, "overwrite", session);
    transaction.files().clear_folder(target.location);
  }
  for (const FileStatus& file : sources.files) {
    const auto add = load.local || sources.are_nested ? &FileChanges::add_copy : &FileChanges::add_file;
    (transaction.files().*add)(file.path, target.location, std::string(file_name(file.path)));
  }
  session.catalog().outdate_statistics(table, {&target.name, 1});
  transaction.commit([&] {
    if (!target.name.empty()) session.catalog().alter_partitions(table, {&target, 1});
    if (load.overwrite) record_overwrite(table, session.catalog());
  });
}

/// With the layout that the files must have. A table without partition columns is one nameless partition.
PartitionRecord load_target(const ast::LoadData& load, const Table& table, SessionState& session) {
  if (table.partition_columns.empty()) return {"", table.location};
  const std::string name = full_partition_name(load.partition, table, session);
  const std::optional<PartitionRecord> known = session.catalog().find_partition(table, name);
  if (!known) return {name, child_location(table.location, name)};
  return known->layout && load.overwrite ? after_write(*known, table, true) : *known;
}

}  // namespace

void execute(const ast::LoadData& load, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table(session.catalog(), load.table, session.database);
  check_has_files(table, "load into", load.table.span);
  StatementTransaction& transaction = session.transaction();
  transaction.lock_to_write(table.location);
  const std::string pattern = bind_location(load.path, session.settings, load.local);
  const std::string source(before_wildcards(pattern));
  load.local ? transaction.lock_to_read(source) : transaction.lock_to_alter(source);
  const PartitionFolders folders = bind_partition_spec(load.partition, table, session.bind_context());
  std::optional<PartitionRecord> target;
  if (std::ranges::count(folders, std::optional<std::string>()) == 0)
    target = load_target(load, table, session);

  Table layout = target && target->layout ? *target->layout : table;
  if (load.source_format) {
    layout.format = storage_format(*load.source_format, session.settings, session.functions);
    set_serde_properties(load.source_format->serde_properties, layout);
  }
  const LoadedFiles sources = files_to_load(load.path, pattern, session.files());
  if (session.settings.get(settings::kCheckFileFormat)) {
    for (const FileStatus& file : sources.files) check_file_format(file, layout.format, session.files());
  }
  const bool rehashes = layout.bucketing && (session.settings.get(settings::kRehashLoads) ||
                                             !are_named_as_buckets(sources.files, *layout.bucketing));
  if (rehashes || load.source_format || !target)
    return insert_rows_of(sources.files, load, std::move(layout), folders, context);
  load_as_they_are(sources, load, table, *target, session);
}

}  // namespace jaldi
