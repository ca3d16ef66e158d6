// What jaldi needs of the protocol of Hive's metastore service, as Hive 3 and 4 both speak it. Only the
// numbers and types of fields, and the names of calls, travel. Tables and partitions are sent back as they
// came, so they have every field that the service would otherwise clear.

namespace cpp jaldi.hms

typedef map<string, string> Properties

exception Failure { 1: optional string message }
exception Missing { 1: optional string message }
exception Refusal { 1: optional string message }
exception Duplicate { 1: optional string message }

struct Database {
  1: optional string name
  2: optional string comment
  3: optional string location
  4: optional Properties properties
  6: optional string owner
  7: optional i32 owner_kind
  10: optional string managed_location
}

struct Column {
  1: optional string name
  2: optional string type
  3: optional string comment
}

struct SerDe {
  1: optional string name
  2: optional string java_class
  3: optional Properties properties
}

struct SortColumn {
  1: string name
  2: i32 is_ascending
}

struct Skew {
  1: list<string> columns
  2: list<list<string>> keys
  3: map<list<string>, string> folders
}

struct Storage {
  1: list<Column> columns
  2: optional string location
  3: optional string input_format
  4: optional string output_format
  5: bool is_compressed
  6: i32 buckets
  7: optional SerDe serde
  8: list<string> bucket_columns
  9: list<SortColumn> sort_columns
  10: Properties properties
  11: optional Skew skew
  12: optional bool has_skew_folders
}

struct Table {
  1: string name
  2: string database
  3: optional string owner
  4: i32 created
  5: i32 accessed
  6: i32 retention
  7: Storage storage
  8: list<Column> partition_columns
  9: Properties properties
  10: optional string view_text
  11: optional string qualified_view_text
  12: string kind
  15: optional bool allows_rewriting
  17: optional string catalog
  18: optional i32 owner_kind
}

struct Partition {
  1: list<string> values
  2: string database
  3: string table
  4: i32 created
  5: i32 accessed
  6: optional Storage storage
  7: Properties properties
  9: optional string catalog
}

struct Capabilities { 1: list<i32> values }

struct TableRequest {
  1: string database
  2: string name
  3: Capabilities capabilities
}

struct TableReply { 1: Table table }

struct TablesRequest {
  1: string database
  2: list<string> names
  3: Capabilities capabilities
}

struct TablesReply { 1: list<Table> tables }

struct NewPartitions {
  1: string database
  2: string table
  3: list<Partition> partitions
  4: bool unless_present
  5: bool wants_them_back
}

struct AddedPartitions {}

service Service {
  list<string> set_ugi(1: string user, 2: list<string> groups) throws (1: Failure failure)

  list<string> get_all_databases() throws (1: Failure failure)
  Database get_database(1: string name) throws (1: Missing missing, 2: Failure failure)
  void create_database(1: Database database)
    throws (1: Duplicate duplicate, 2: Refusal refusal, 3: Failure failure)

  list<string> get_all_tables(1: string database) throws (1: Failure failure)
  TableReply get_table_req(1: TableRequest request) throws (1: Failure failure, 2: Missing missing)
  TablesReply get_table_objects_by_name_req(1: TablesRequest request)
    throws (1: Failure failure, 2: Refusal refusal, 3: Missing missing)
  void create_table(1: Table table)
    throws (1: Duplicate duplicate, 2: Refusal refusal, 3: Failure failure, 4: Missing missing)
  void alter_table(1: string database, 2: string name, 3: Table table)
    throws (1: Refusal refusal, 2: Failure failure)
  void drop_table(1: string database, 2: string name, 3: bool with_files)
    throws (1: Missing missing, 2: Failure failure)

  list<string> get_partition_names(1: string database, 2: string table, 3: i16 limit)
    throws (1: Missing missing, 2: Failure failure)
  list<Partition> get_partitions_by_names(1: string database, 2: string table, 3: list<string> names)
    throws (1: Failure failure, 2: Missing missing)
  AddedPartitions add_partitions_req(1: NewPartitions request)
    throws (1: Refusal refusal, 2: Duplicate duplicate, 3: Failure failure)
  void alter_partitions(1: string database, 2: string table, 3: list<Partition> partitions)
    throws (1: Refusal refusal, 2: Failure failure)
  bool drop_partition_by_name(1: string database, 2: string table, 3: string name, 4: bool with_files)
    throws (1: Missing missing, 2: Failure failure)
}
