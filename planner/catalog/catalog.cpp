#include "planner/catalog/catalog.h"

#include "planner/catalog/hive/hive_metastore.h"
#include "planner/catalog/sql/mysql.h"
#include "planner/catalog/sql/sqlite.h"
#include "runtime/error.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {

Metastore& Catalog::home_of(const Table& table) {
  if (!table.temporary) return *lasting_;
  if (!temporary_) temporary_ = make_metastore_in_memory();
  return *temporary_;
}

Metastore& Catalog::new_home_of(const Table& table) {
  if (table.temporary && find_database(table.database))
    static_cast<void>(home_of(table).create_database({table.database}));
  return home_of(table);
}

std::optional<Table> Catalog::find_table(const std::string& database, const std::string& name,
                                         bool temporary) {
  if (!temporary) return lasting_->find_table(database, name);
  std::optional<Table> table = temporary_ ? temporary_->find_table(database, name) : std::nullopt;
  if (table) table->temporary = true;
  return table;
}

std::optional<Table> Catalog::find_table(const std::string& database, const std::string& name) {
  std::optional<Table> table = find_table(database, name, true);
  return table ? table : find_table(database, name, false);
}

std::vector<Table> Catalog::temporary_tables() {
  if (!temporary_) return {};
  std::vector<Table> tables;
  for (const std::string& database : temporary_->database_names()) {
    for (const std::string& name : temporary_->table_names(database))
      tables.push_back(find_table(database, name, true).value());
  }
  return tables;
}

std::vector<std::string> Catalog::table_names(const std::string& database) {
  if (!temporary_) return lasting_->table_names(database);
  std::vector<std::string> names;
  std::ranges::set_union(lasting_->table_names(database), temporary_->table_names(database),
                         std::back_inserter(names));
  return names;
}

bool Catalog::drop_database(const std::string& name) {
  return (!temporary_ || temporary_->drop_database(name)) && lasting_->drop_database(name);
}

void Catalog::change_atomically(const std::string& mark, const std::function<void()>& changes) {
  const auto change_lasting = [&] { lasting_->change_atomically(mark, changes); };
  temporary_ ? temporary_->change_atomically("", change_lasting) : change_lasting();
}

std::vector<DataFolder> Catalog::data_folders() {
  std::vector<DataFolder> folders = lasting_->data_folders();
  if (!temporary_) return folders;
  for (DataFolder& folder : temporary_->data_folders())
    folders.emplace_back(std::move(folder)).temporary = true;
  return folders;
}

std::optional<Database> Catalog::find_database(const std::string& name) {
  return lasting_->find_database(name);
}

std::vector<std::string> Catalog::database_names() { return lasting_->database_names(); }

bool Catalog::create_database(const Database& database) { return lasting_->create_database(database); }

void Catalog::alter_database(const Database& database) { lasting_->alter_database(database); }

bool Catalog::create_table(const Table& table) { return new_home_of(table).create_table(table); }

void Catalog::alter_table(const Table& before, const Table& after) {
  new_home_of(after).alter_table(before, after);
}

void Catalog::drop_table(const Table& table) { home_of(table).drop_table(table); }

std::vector<PartitionRecord> Catalog::partitions(const Table& table, const PartitionNames& names) {
  return home_of(table).partitions(table, names);
}

std::optional<PartitionRecord> Catalog::find_partition(const Table& table, const std::string& name) {
  return home_of(table).find_partition(table, name);
}

void Catalog::add_partitions(const Table& table, std::span<const PartitionRecord> partitions) {
  home_of(table).add_partitions(table, partitions);
}

void Catalog::alter_partitions(const Table& table, std::span<const PartitionRecord> partitions) {
  home_of(table).alter_partitions(table, partitions);
}

void Catalog::drop_partitions(const Table& table, std::span<const PartitionRecord> partitions) {
  home_of(table).drop_partitions(table, partitions);
}

RecordedStatistics Catalog::statistics(const Table& table, const std::string& partition) {
  return home_of(table).statistics(table, partition);
}

void Catalog::set_statistics(const Table& table, const std::string& partition,
                             const RecordedStatistics& statistics) {
  home_of(table).set_statistics(table, partition, statistics);
}

void Catalog::outdate_statistics(const Table& table, std::span<const std::string> partitions) {
  home_of(table).outdate_statistics(table, partitions);
}

bool Catalog::has_mark(const std::string& mark) { return lasting_->has_mark(mark); }

void Catalog::drop_mark(const std::string& mark) { lasting_->drop_mark(mark); }

std::int64_t Catalog::revision() { return lasting_->revision(); }

std::unique_ptr<Metastore> open_metastore(const Settings& settings, const std::string& warehouse) {
  if (const std::string uris = settings.get(settings::kMetastoreUris); !trim(uris).empty())
    return make_hive_metastore(uris);
  const std::string url(trim(settings.get(settings::kConnectionUrl)));
  // Derby is the database that Hive embeds.
  if (url.empty() || url.starts_with("jdbc:derby:")) return make_sqlite_metastore(warehouse);
  return make_mysql_metastore(MysqlAddress::parse(url, settings.get(settings::kConnectionUser),
                                                  settings.get(settings::kConnectionPassword)),
                              warehouse);
}

std::string metastore_identity(const Settings& settings, const std::string& warehouse) {
  std::string identity = warehouse;
  for (const auto setting : {settings::kMetastoreUris, settings::kConnectionUrl, settings::kConnectionUser,
                             settings::kConnectionPassword})
    identity += '\0' + settings.get(setting);
  return identity;
}

}  // namespace jaldi
