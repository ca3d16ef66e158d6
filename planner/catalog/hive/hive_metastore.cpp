#include "planner/catalog/hive/hive_metastore.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "planner/catalog/hive/hms_client.h"
#include "planner/catalog/hive/hms_records.h"
#include "runtime/error.h"

// The service has no transaction over several calls, so it keeps no marks: files whose commit was cut short
// are always taken back, and at worst an empty table or partition stays.

namespace jaldi {
namespace {

using Names = std::vector<std::string>;
using Service = hms::ServiceIf;

constexpr std::size_t kRecordsPerCall = 500;

template <typename Handler>
void in_portions(std::span<const std::string> names, Handler handle) {
  for (std::size_t at = 0; at < names.size(); at += kRecordsPerCall) {
    const std::span portion = names.subspan(at, std::min(kRecordsPerCall, names.size() - at));
    handle(Names(portion.begin(), portion.end()));
  }
}

Names names_of(std::span<const PartitionRecord> partitions) {
  Names names;
  for (const PartitionRecord& partition : partitions) names.push_back(partition.name);
  return names;
}

/// Or the service would not even describe an insert-only table, for jaldi to refuse by name.
hms::Capabilities sees_all_tables() {
  constexpr int kInsertOnlyTables = 2;
  hms::Capabilities capabilities;
  capabilities.values = {kInsertOnlyTables};
  return capabilities;
}

[[noreturn]] void refuse_change(const std::string& what) {
  throw Error(ErrorCode::kUnsupported, what + " in Hive's metastore is not supported", {},
              "jaldi can add and drop its tables and partitions, and add databases");
}

class HiveMetastore final : public Metastore {
 public:
  explicit HiveMetastore(const std::string& uris) : client_(uris) {}

  std::optional<Database> find_database(const std::string& name) override {
    hms::Database found;
    if (!client_.try_call([&](Service& service) { service.get_database(found, name); })) return std::nullopt;
    return from_hms(found);
  }

  Names database_names() override {
    return sorted_names([](Service& service, Names& names) { service.get_all_databases(names); });
  }

  bool create_database(const Database& database) override {
    if (find_database(database.name)) return false;
    change([sent = to_hms(database)](Service& service) { service.create_database(sent); });
    return true;
  }

  void alter_database(const Database& /*database*/) override {
    refuse_change("changing a database or its functions");
  }

  bool drop_database(const std::string& /*name*/) override { refuse_change("dropping a database"); }

  std::optional<Table> find_table(const std::string& database, const std::string& name) override {
    const std::optional<hms::Table> found = fetch_table(database, name);
    return found ? std::optional(from_hms(*found)) : std::nullopt;
  }

  Names table_names(const std::string& database) override {
    return sorted_names([&](Service& service, Names& names) { service.get_all_tables(names, database); });
  }

  bool create_table(const Table& table) override {
    hms::Table sent = to_hms(table);
    if (fetch_table(table.database, table.name)) return false;
    note_folder(sent);
    change([sent = std::move(sent)](Service& service) { service.create_table(sent); });
    return true;
  }

  void alter_table(const Table& /*before*/, const Table& /*after*/) override {
    refuse_change("altering a table");
  }

  void drop_table(const Table& table) override {
    folders_.erase(table.full_name());
    change([table](Service& service) { service.drop_table(table.database, table.name, false); });
  }

  std::vector<PartitionRecord> partitions(const Table& table, const PartitionNames& wanted) override {
    if (table.partition_columns.empty()) return {};
    Names names = sorted_names([&](Service& service, Names& all) {
      service.get_partition_names(all, table.database, table.name, -1);
    });
    std::erase_if(names, [&](const std::string& name) {
      return !name.starts_with(wanted.prefix) || (wanted.accepts && !wanted.accepts(name));
    });
    std::vector<PartitionRecord> records = from_hms(fetch_partitions(table, names), table);
    std::ranges::sort(records, {}, &PartitionRecord::name);
    return records;
  }

  std::optional<PartitionRecord> find_partition(const Table& table, const std::string& name) override {
    const std::vector<PartitionRecord> found = from_hms(fetch_partitions(table, {&name, 1}), table);
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  void add_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    hms::NewPartitions request;
    request.database = table.database;
    request.table = table.name;
    request.unless_present = true;
    for (const PartitionRecord& partition : partitions)
      request.partitions.push_back(to_hms(partition, table));
    change([request = std::move(request)](Service& service) {
      hms::AddedPartitions ignored;
      service.add_partitions_req(ignored, request);
    });
  }

  void alter_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    std::map<Names, hms::Storage> storages;
    for (const PartitionRecord& partition : partitions) {
      const hms::Partition wanted = to_hms(partition, table);
      storages[wanted.values] = wanted.storage;
    }
    std::vector<hms::Partition> existing = fetch_partitions(table, names_of(partitions));
    for (hms::Partition& partition : existing) {
      partition.__set_storage(storages.at(partition.values));
      remove_statistics(partition.properties);
    }
    replace_partitions(table, std::move(existing));
    add_partitions(table, partitions);
  }

  void drop_partitions(const Table& table, std::span<const PartitionRecord> partitions) override {
    for (const PartitionRecord& partition : partitions) {
      change([database = table.database, owner = table.name, name = partition.name](Service& service) {
        service.drop_partition_by_name(database, owner, name, false);
      });
    }
  }

  // Plans do without these, and Hive could not tell when they are out of date.
  RecordedStatistics statistics(const Table& /*table*/, const std::string& /*partition*/) override {
    return {};
  }
  void set_statistics(const Table& /*table*/, const std::string& /*partition*/,
                      const RecordedStatistics& /*statistics*/) override {}

  void outdate_statistics(const Table& table, std::span<const std::string> partitions) override {
    if (!table.partition_columns.empty()) {
      std::vector<hms::Partition> changed;
      for (hms::Partition& partition : fetch_partitions(table, partitions)) {
        if (remove_statistics(partition.properties)) changed.push_back(std::move(partition));
      }
      return replace_partitions(table, std::move(changed));
    }
    std::optional<hms::Table> found = fetch_table(table.database, table.name);
    if (!found || !remove_statistics(found->properties)) return;
    change([sent = *std::move(found)](Service& service) {
      service.alter_table(sent.database, sent.name, sent);
    });
  }

  /// Nothing is sent until all the changes are known to be possible.
  void change_atomically(const std::string& /*mark*/, const std::function<void()>& changes) override {
    const absl::Cleanup stop_waiting = [this] { waiting_.reset(); };
    waiting_.emplace();
    changes();
    for (const Call& call : *waiting_) client_.call(call);
  }

  bool has_mark(const std::string& /*mark*/) override { return false; }
  void drop_mark(const std::string& /*mark*/) override {}
  std::int64_t revision() override { return 0; }

  /// Listing all tables is slow, so it is done once. Each look-up of a table renews what is known of it.
  std::vector<DataFolder> data_folders() override {
    if (!has_listed_folders_) list_folders();
    has_listed_folders_ = true;
    std::vector<DataFolder> folders;
    for (const auto& [name, folder] : folders_) folders.push_back(folder);
    return folders;
  }

 private:
  using Call = std::function<void(Service&)>;

  void change(Call call) { waiting_ ? waiting_->push_back(std::move(call)) : client_.call(call); }

  Names sorted_names(const std::function<void(Service&, Names&)>& list) {
    Names names;
    if (!client_.try_call([&](Service& service) { list(service, names); })) return {};
    std::ranges::sort(names);
    return names;
  }

  std::optional<hms::Table> fetch_table(const std::string& database, const std::string& name) {
    hms::TableRequest request;
    request.database = database;
    request.name = name;
    request.capabilities = sees_all_tables();
    hms::TableReply reply;
    const bool exists = client_.try_call([&](Service& service) { service.get_table_req(reply, request); });
    folders_.erase(database + "." + name);
    if (!exists) return std::nullopt;
    note_folder(reply.table);
    return std::move(reply.table);
  }

  std::vector<hms::Partition> fetch_partitions(const Table& table, std::span<const std::string> names) {
    std::vector<hms::Partition> all;
    in_portions(names, [&](const Names& portion) {
      std::vector<hms::Partition> found;
      client_.call([&](Service& service) {
        service.get_partitions_by_names(found, table.database, table.name, portion);
      });
      std::ranges::move(found, std::back_inserter(all));
    });
    return all;
  }

  void replace_partitions(const Table& table, std::vector<hms::Partition> partitions) {
    if (partitions.empty()) return;
    change([table, partitions = std::move(partitions)](Service& service) {
      service.alter_partitions(table.database, table.name, partitions);
    });
  }

  void note_folder(const hms::Table& table) {
    if (const std::optional<DataFolder> folder = folder_of(table)) folders_[folder->table] = *folder;
  }

  void list_folders() {
    hms::TablesRequest request;
    request.capabilities = sees_all_tables();
    for (const std::string& database : database_names()) {
      request.database = database;
      in_portions(table_names(database), [&](Names portion) {
        request.names = std::move(portion);
        hms::TablesReply reply;
        client_.call([&](Service& service) { service.get_table_objects_by_name_req(reply, request); });
        for (const hms::Table& table : reply.tables) note_folder(table);
      });
    }
  }

  HmsClient client_;
  std::optional<std::vector<Call>> waiting_;
  std::map<std::string, DataFolder> folders_;
  bool has_listed_folders_ = false;
};

}  // namespace

std::unique_ptr<Metastore> make_hive_metastore(const std::string& uris) {
  return std::make_unique<HiveMetastore>(uris);
}

}  // namespace jaldi
