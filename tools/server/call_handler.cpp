#include "tools/server/call_handler.h"

#include <set>

#include "engine/display_text.h"
#include "tools/server/metadata.h"
#include "tools/server/wire_rows.h"
#include "tools/server/wire_status.h"

namespace jaldi {
namespace {

/// Before it, results went row by row.
constexpr int kOldestProtocol = 5;
constexpr int kNewestProtocol = 9;
constexpr std::size_t kMostSessions = 1024;
constexpr std::size_t kSessionHandleBytes = 16;
constexpr std::int64_t kLongestTimeoutSeconds = INT32_MAX;

/// Tools choose their dialect of SQL by the product's name and version.
hs2::InfoValue info_value(int kind) {
  const std::map<int, std::string> texts{
      {13, "jaldi " JALDI_VERSION}, {17, "Apache Hive"}, {18, "4.1.0"}, {10006, ""} /* further keywords */};
  const std::set name_limits{30, 32, 35};
  hs2::InfoValue value;
  if (texts.contains(kind)) {
    value.__set_text(texts.at(kind));
  } else if (name_limits.contains(kind)) {
    value.__set_length(128);
  } else {
    throw Error(ErrorCode::kUnsupported, "GetInfo has no value for " + std::to_string(kind));
  }
  return value;
}

hs2::Rows wire_log(const std::vector<std::string>& lines) {
  hs2::Rows rows;
  hs2::Values& column = rows.columns.emplace_back();
  column.__isset.texts = true;
  std::ranges::transform(lines, std::back_inserter(column.texts.values), valid_utf8);
  column.texts.nulls.resize(lines.size() / 8 + 1);
  return rows;
}

template <typename Reply, typename Work>
void answer(Reply& reply, Work work) {
  try {
    work();
  } catch (const Error& error) {
    reply.status = wire_failure(error);
  }
}

class CallHandler final : public hs2::CallsIf {
 public:
  CallHandler(ServerState& server, ClientChannel& channel, std::string user)
      : server_(server), check_([&channel] { channel.check_open(); }), user_(std::move(user)) {}

  ~CallHandler() override {
    for (const std::string& handle : std::set(own_sessions_)) close_session(handle);
  }

  void OpenSession(hs2::OpenReply& reply, const hs2::OpenRequest& request) override {
    reply.protocol = std::clamp(request.protocol, 0, kNewestProtocol);
    answer(reply, [&] {
      if (request.protocol < kOldestProtocol)
        throw Error(ErrorCode::kUnsupported, "clients from before Hive 0.13 are not supported");
      auto client = std::make_shared<ClientSession>(server_, user_, reply.protocol, request.configuration);
      hs2::Identifier& handle = reply.session.identifier;
      handle.id = handle.secret = random_bytes(kSessionHandleBytes);
      const std::scoped_lock lock(server_.sessions_mutex);
      if (server_.sessions.size() == kMostSessions)
        throw Error(ErrorCode::kLimit, "1,024 sessions are open already");
      server_.sessions[*own_sessions_.insert(handle.id).first] = std::move(client);
      reply.__isset.session = true;
      // The JDBC driver insists on it.
      reply.configuration["hive.server2.thrift.resultset.default.fetch.size"] = "1000";
    });
  }

  void CloseSession(hs2::StatusReply& /*reply*/, const hs2::SessionRequest& request) override {
    close_session(request.session.identifier.id);
  }

  void SetClientInfo(hs2::StatusReply& /*reply*/, const hs2::SessionRequest& /*request*/) override {}

  void GetInfo(hs2::InfoReply& reply, const hs2::InfoRequest& request) override {
    reply.value.__set_text("");
    answer(reply, [&] { reply.value = info_value(request.kind); });
  }

  void ExecuteStatement(hs2::OperationReply& reply, const hs2::StatementRequest& request) override {
    answer(reply, [&] {
      const auto client = session_of(request.session.identifier.id);
      const std::chrono::seconds timeout(
          std::clamp<std::int64_t>(request.timeout_seconds, 0, kLongestTimeoutSeconds));
      const auto operation =
          std::make_shared<Operation>(*client, Operation::Request{request.text, request.settings, timeout});
      const std::string handle = client->add(operation);
      operation->start();
      const auto status =
          request.is_asynchronous ? operation->once_planned(check_) : operation->once_finished(check_);
      if (status.state == Operation::State::kFailed || (status.error && !request.is_asynchronous)) {
        client->close(handle);
        throw Error(*status.error);
      }
      set_handle(reply, handle, request.session, hs2::OperationKind::kStatement, !status.schema.empty());
    });
  }

  void GetOperationStatus(hs2::StateReply& reply, const hs2::StateRequest& request) override {
    on_operation(reply, request, [&](ClientSession&, Operation& operation) {
      reply = wire_state(operation.poll(), request.wants_progress);
    });
  }

  void GetResultSetMetadata(hs2::HeadingsReply& reply, const hs2::OperationRequest& request) override {
    on_operation(reply, request, [&](ClientSession& client, Operation& operation) {
      reply.__set_headings(wire_headings(operation.once_planned(check_).schema, client.protocol));
    });
  }

  void FetchResults(hs2::FetchReply& reply, const hs2::FetchRequest& request) override {
    on_operation(reply, request, [&](ClientSession&, Operation& operation) {
      const bool from_start = request.direction == hs2::Direction::kFirst;
      if (!from_start && request.direction != hs2::Direction::kNext)
        throw Error(ErrorCode::kUnsupported, "rows can be fetched only onward, or from the first");
      const std::size_t most = request.most_rows > 0 ? request.most_rows : SIZE_MAX;
      reply.__set_has_more(false);
      if (request.is_of_log != 0) return reply.__set_rows(wire_log(operation.fetch_log(most, from_start)));
      const Operation::Page page = operation.fetch(most, from_start, check_);
      reply.rows = wire_rows(operation.once_planned(check_).schema, page.batches);
      reply.rows.offset = static_cast<std::int64_t>(page.offset);
      reply.__isset.rows = true;
      reply.has_more = page.has_more;
    });
  }

  void GetQueryId(hs2::QueryIdReply& reply, const hs2::OperationRequest& request) override {
    hs2::StatusReply unsent;
    on_operation(unsent, request, [&](ClientSession&, Operation& operation) {
      reply.id = std::to_string(operation.number());
    });
  }

  void CancelOperation(hs2::StatusReply& reply, const hs2::OperationRequest& request) override {
    on_operation(reply, request, [](ClientSession&, Operation& operation) { operation.cancel(); });
  }

  void CloseOperation(hs2::StatusReply& reply, const hs2::OperationRequest& request) override {
    on_operation(reply, request,
                 [&](ClientSession& client, Operation&) { client.close(request.operation.identifier.id); });
  }

  void GetTypeInfo(hs2::OperationReply& reply, const hs2::SessionRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kTypeInfo, [](Session&) { return list_types(); });
  }

  void GetCatalogs(hs2::OperationReply& reply, const hs2::SessionRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kCatalogs, [](Session&) { return list_catalogs(); });
  }

  void GetTableTypes(hs2::OperationReply& reply, const hs2::SessionRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kTableTypes,
         [](Session&) { return list_table_kinds(); });
  }

  void GetSchemas(hs2::OperationReply& reply, const hs2::NamesRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kSchemas,
         [&](Session& session) { return list_databases(session, request.database); });
  }

  void GetTables(hs2::OperationReply& reply, const hs2::TablesRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kTables, [&](Session& session) {
      return list_tables(session, {request.database, request.table}, request.kinds);
    });
  }

  void GetColumns(hs2::OperationReply& reply, const hs2::ColumnsRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kColumns, [&](Session& session) {
      return list_columns(session, {request.database, request.table}, request.column);
    });
  }

  void GetFunctions(hs2::OperationReply& reply, const hs2::NamesRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kFunctions,
         [&](Session& session) { return list_functions(session, request.name); });
  }

  void GetPrimaryKeys(hs2::OperationReply& reply, const hs2::NamesRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kOther,
         [&](Session& session) { return list_primary_keys(session, {request.database, request.name}); });
  }

  void GetCrossReference(hs2::OperationReply& reply, const hs2::ForeignKeysRequest& request) override {
    list(reply, request.session, hs2::OperationKind::kOther, [&](Session& session) {
      return list_foreign_keys(session, {request.parent_database, request.parent_table},
                               {request.database, request.table});
    });
  }

 private:
  std::shared_ptr<ClientSession> session_of(const std::string& handle) {
    const std::scoped_lock lock(server_.sessions_mutex);
    if (const auto found = server_.sessions.find(handle); found != server_.sessions.end())
      return found->second;
    throw Error(ErrorCode::kInvalid, "Invalid SessionHandle: the session or its connection has been closed");
  }

  void close_session(const std::string& handle) {
    own_sessions_.erase(handle);
    std::unique_lock lock(server_.sessions_mutex);
    const auto closed = server_.sessions.extract(handle);
    lock.unlock();
    if (closed) closed.mapped()->close_all();
  }

  /// An operation's handle names its session too.
  static void set_handle(hs2::OperationReply& reply, const std::string& operation,
                         const hs2::SessionHandle& session, hs2::OperationKind::type kind, bool has_result) {
    reply.operation.identifier.id = operation;
    reply.operation.identifier.secret = session.identifier.id;
    reply.operation.kind = kind;
    reply.operation.has_result = has_result;
    reply.__isset.operation = true;
  }

  template <typename Reply, typename Request, typename Work>
  void on_operation(Reply& reply, const Request& request, Work work) {
    answer(reply, [&] {
      const auto client = session_of(request.operation.identifier.secret);
      work(*client, *client->find(request.operation.identifier.id));
    });
  }

  void list(hs2::OperationReply& reply, const hs2::SessionHandle& handle, hs2::OperationKind::type kind,
            const std::function<Listing(Session&)>& make) {
    answer(reply, [&] {
      const auto client = session_of(handle.identifier.id);
      Listing listing;
      client->inspect([&](Session& session) { listing = make(session); });
      set_handle(reply, client->add(std::make_shared<Operation>(*client, listing.schema, listing.rows)),
                 handle, kind, true);
    });
  }

  ServerState& server_;
  Operation::Check check_;
  std::string user_;
  std::set<std::string> own_sessions_;
};

}  // namespace

std::shared_ptr<hs2::CallsIf> make_call_handler(ServerState& server, ClientChannel& channel,
                                                std::string user) {
  return std::make_shared<CallHandler>(server, channel, std::move(user));
}

}  // namespace jaldi
