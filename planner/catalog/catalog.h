#pragma once

#include "planner/catalog/metastore.h"

namespace jaldi {

class Settings;

/// A metastore, and over it one session's temporary tables, which hide any others of their names.
class Catalog final : public Metastore {
 public:
  explicit Catalog(std::unique_ptr<Metastore> lasting) : lasting_(std::move(lasting)) {}

  std::optional<Table> find_table(const std::string& database, const std::string& name, bool temporary);
  std::vector<Table> temporary_tables();

  std::optional<Database> find_database(const std::string& name) override;
  std::vector<std::string> database_names() override;
  bool create_database(const Database& database) override;
  void alter_database(const Database& database) override;
  bool drop_database(const std::string& name) override;

  std::optional<Table> find_table(const std::string& database, const std::string& name) override;
  std::vector<std::string> table_names(const std::string& database) override;
  bool create_table(const Table& table) override;
  void alter_table(const Table& before, const Table& after) override;
  void drop_table(const Table& table) override;

  std::vector<PartitionRecord> partitions(const Table& table, const PartitionNames& names = {}) override;
  std::optional<PartitionRecord> find_partition(const Table& table, const std::string& name) override;
  void add_partitions(const Table& table, std::span<const PartitionRecord> partitions) override;
  void alter_partitions(const Table& table, std::span<const PartitionRecord> partitions) override;
  void drop_partitions(const Table& table, std::span<const PartitionRecord> partitions) override;

  RecordedStatistics statistics(const Table& table, const std::string& partition) override;
  void set_statistics(const Table& table, const std::string& partition,
                      const RecordedStatistics& statistics) override;
  void outdate_statistics(const Table& table, std::span<const std::string> partitions) override;

  void change_atomically(const std::string& mark, const std::function<void()>& changes) override;
  bool has_mark(const std::string& mark) override;
  void drop_mark(const std::string& mark) override;
  std::int64_t revision() override;
  std::vector<DataFolder> data_folders() override;

 private:
  Metastore& home_of(const Table& table);
  /// Also gives a temporary table's database a record beside it.
  Metastore& new_home_of(const Table& table);

  std::unique_ptr<Metastore> lasting_;
  /// Null until the first temporary table.
  std::unique_ptr<Metastore> temporary_;
};

/// The metastore that the settings name: Hive's own, one in MySQL, or else the one in `warehouse`.
std::unique_ptr<Metastore> open_metastore(const Settings& settings, const std::string& warehouse);

/// Differs for settings that name different ones.
std::string metastore_identity(const Settings& settings, const std::string& warehouse);

}  // namespace jaldi
