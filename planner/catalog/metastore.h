#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "planner/catalog/table.h"

namespace jaldi {

/// Always exists, and its folder is the warehouse itself.
inline constexpr std::string_view kDefaultDatabase = "default";

struct Database {
  std::string name;
  std::string comment;
  /// The folder in which its tables get theirs.
  std::string location;
  /// Only recorded, since Hive keeps none but transactional tables there.
  std::string managed_location;
  std::string owner;
  std::map<std::string, std::string> properties;
};

struct PartitionRecord {
  /// Such as "year=2024/month=1", escaped as folders are.
  std::string name;
  /// Empty in a view.
  std::string location;
  /// As in Partition.
  std::shared_ptr<const Table> layout;

  bool operator==(const PartitionRecord&) const = default;
};

/// Narrows a listing of partitions by their names, before anything else is read of them.
struct PartitionNames {
  /// Found through an index.
  std::string prefix;
  std::function<bool(std::string_view name)> accepts;
};

/// Where a table, or one of its partitions, keeps files.
struct DataFolder {
  /// As Table::full_name gives it.
  std::string table;
  std::string path;
  bool external = false;
  bool temporary = false;
};

/// What ANALYZE found, as text: by column, or "" for the rows as a whole, and then by figure.
using RecordedStatistics = std::map<std::string, std::map<std::string, std::string>>;

/// Records of databases, tables and partitions. It never touches a table's files. Each call is one
/// transaction, and other processes may make calls in between. Names are in lower case, lists are ordered by
/// name, and locations are absolute. Not thread-safe.
class Metastore {
 public:
  virtual ~Metastore() = default;

  virtual std::optional<Database> find_database(const std::string& name) = 0;
  virtual std::vector<std::string> database_names() = 0;
  /// False if it exists.
  [[nodiscard]] virtual bool create_database(const Database& database) = 0;
  virtual void alter_database(const Database& database) = 0;
  /// False if it still has tables.
  [[nodiscard]] virtual bool drop_database(const std::string& name) = 0;

  virtual std::optional<Table> find_table(const std::string& database, const std::string& name) = 0;
  virtual std::vector<std::string> table_names(const std::string& database) = 0;
  /// False if it exists. Throws kUnknownName if its database does not.
  [[nodiscard]] virtual bool create_table(const Table& table) = 0;
  /// Its name too may change. Partitions without a layout or location of their own follow it.
  virtual void alter_table(const Table& before, const Table& after) = 0;
  /// With its partitions.
  virtual void drop_table(const Table& table) = 0;

  virtual std::vector<PartitionRecord> partitions(const Table& table, const PartitionNames& names = {}) = 0;
  virtual std::optional<PartitionRecord> find_partition(const Table& table, const std::string& name) = 0;
  /// Leaves alone those that exist.
  virtual void add_partitions(const Table& table, std::span<const PartitionRecord> partitions) = 0;
  /// Replaces those that exist.
  virtual void alter_partitions(const Table& table, std::span<const PartitionRecord> partitions) = 0;
  virtual void drop_partitions(const Table& table, std::span<const PartitionRecord> partitions) = 0;

  /// `partition` is empty for a table that has none.
  virtual RecordedStatistics statistics(const Table& table, const std::string& partition) = 0;
  virtual void set_statistics(const Table& table, const std::string& partition,
                              const RecordedStatistics& statistics) = 0;
  /// Comes before files change, for a metastore whose other users trust what it says of them. `partitions`
  /// are names.
  virtual void outdate_statistics(const Table& /*table*/, std::span<const std::string> /*partitions*/) {}

  /// Makes the calls of `changes` one transaction, with a mark, if not empty, that tells after a crash
  /// whether it took effect.
  virtual void change_atomically(const std::string& mark, const std::function<void()>& changes) = 0;
  virtual bool has_mark(const std::string& mark) = 0;
  virtual void drop_mark(const std::string& mark) = 0;
  /// Differs from its last result if anybody else has changed the metastore since.
  virtual std::int64_t revision() = 0;

  /// Those of all tables, and of the partitions that are not where their names would put them.
  virtual std::vector<DataFolder> data_folders() = 0;
};

}  // namespace jaldi
