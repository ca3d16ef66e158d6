// What jaldi needs of HiveServer2's protocol. Only the numbers and types of fields, and the names of calls,
// travel, so messages of one shape are declared once. A union is a struct that has one field set.

namespace cpp jaldi.hs2

typedef map<string, string> Configuration

enum StatusCode { kSuccess = 0, kFailure = 3 }

struct Status {
  1: StatusCode code
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
}

struct Identifier {
  1: binary id
  2: binary secret
}

struct SessionHandle { 1: Identifier identifier }

enum OperationKind {
  kStatement, kTypeInfo, kCatalogs, kSchemas, kTables, kTableTypes, kColumns, kFunctions, kOther
}

struct OperationHandle {
  1: Identifier identifier
  2: OperationKind kind
  3: bool has_result
}

struct SessionRequest { 1: SessionHandle session }
struct OperationRequest { 1: OperationHandle operation }
struct StatusReply { 1: Status status }

struct OperationReply {
  1: Status status
  2: optional OperationHandle operation
}

// A protocol's number is one less than its version.
struct OpenRequest {
  1: i32 protocol
  4: Configuration configuration
}

struct OpenReply {
  1: Status status
  2: i32 protocol
  3: optional SessionHandle session
  4: Configuration configuration
}

struct InfoRequest {
  1: SessionHandle session
  2: i32 kind
}

struct InfoValue {
  1: optional string text
  6: optional i64 length
}

struct InfoReply {
  1: Status status
  2: InfoValue value
}

struct StatementRequest {
  1: SessionHandle session
  2: string text
  3: Configuration settings
  4: bool is_asynchronous
  5: i64 timeout_seconds
}

struct NamesRequest {
  1: SessionHandle session
  3: string database
  4: string name
}

struct TablesRequest {
  1: SessionHandle session
  3: string database
  4: string table
  5: list<string> kinds
}

struct ColumnsRequest {
  1: SessionHandle session
  3: string database
  4: string table
  5: string column
}

struct ForeignKeysRequest {
  1: SessionHandle session
  3: string parent_database
  4: string parent_table
  6: string database
  7: string table
}

enum State { kRunning = 1, kFinished = 2, kCancelled = 3, kFailed = 5, kPending = 7, kTimedOut = 8 }
enum ProgressState { kInProgress, kComplete, kNotAvailable }

struct Progress {
  1: list<string> headings
  2: list<list<string>> rows
  3: double fraction
  4: ProgressState state
  5: string summary
  6: i64 start_milliseconds
}

struct StateRequest {
  1: OperationHandle operation
  2: bool wants_progress
}

struct StateReply {
  1: Status status
  2: optional State state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
  7: optional i64 start_milliseconds
  8: optional i64 end_milliseconds
  9: optional bool has_result
  10: optional Progress progress
  11: optional i64 written_rows
}

struct Qualifier { 1: i32 number }
struct Qualifiers { 1: map<string, Qualifier> by_name }

struct PlainType {
  1: i32 id
  2: optional Qualifiers qualifiers
}

struct TypeEntry { 1: PlainType plain }
struct ColumnType { 1: list<TypeEntry> entries }

struct ColumnHeading {
  1: string name
  2: ColumnType type
  3: i32 position
}

struct Headings { 1: list<ColumnHeading> columns }

struct HeadingsReply {
  1: Status status
  2: optional Headings headings
}

// `nulls` has a bit for each row, from the lowest of its first byte on.
struct Booleans { 1: list<bool> values, 2: binary nulls }
struct TinyInts { 1: list<i8> values, 2: binary nulls }
struct SmallInts { 1: list<i16> values, 2: binary nulls }
struct Ints { 1: list<i32> values, 2: binary nulls }
struct BigInts { 1: list<i64> values, 2: binary nulls }
struct Doubles { 1: list<double> values, 2: binary nulls }
struct Strings { 1: list<binary> values, 2: binary nulls }

struct Values {
  1: optional Booleans booleans
  2: optional TinyInts tiny_ints
  3: optional SmallInts small_ints
  4: optional Ints ints
  5: optional BigInts big_ints
  6: optional Doubles doubles
  7: optional Strings texts
  8: optional Strings binaries
}

struct OldRow {}

struct Rows {
  1: i64 offset
  2: list<OldRow> in_old_protocols
  3: list<Values> columns
}

enum Direction { kNext = 0, kFirst = 4 }

struct FetchRequest {
  1: OperationHandle operation
  2: Direction direction
  3: i64 most_rows
  4: i16 is_of_log
}

struct FetchReply {
  1: Status status
  2: optional bool has_more
  3: optional Rows rows
}

struct QueryIdReply { 1: string id }

service Calls {
  OpenReply OpenSession(1: OpenRequest request)
  StatusReply CloseSession(1: SessionRequest request)
  StatusReply SetClientInfo(1: SessionRequest request)
  InfoReply GetInfo(1: InfoRequest request)

  OperationReply ExecuteStatement(1: StatementRequest request)
  StateReply GetOperationStatus(1: StateRequest request)
  HeadingsReply GetResultSetMetadata(1: OperationRequest request)
  FetchReply FetchResults(1: FetchRequest request)
  QueryIdReply GetQueryId(1: OperationRequest request)
  StatusReply CancelOperation(1: OperationRequest request)
  StatusReply CloseOperation(1: OperationRequest request)

  OperationReply GetTypeInfo(1: SessionRequest request)
  OperationReply GetCatalogs(1: SessionRequest request)
  OperationReply GetSchemas(1: NamesRequest request)
  OperationReply GetTables(1: TablesRequest request)
  OperationReply GetTableTypes(1: SessionRequest request)
  OperationReply GetColumns(1: ColumnsRequest request)
  OperationReply GetFunctions(1: NamesRequest request)
  OperationReply GetPrimaryKeys(1: NamesRequest request)
  OperationReply GetCrossReference(1: ForeignKeysRequest request)
}
