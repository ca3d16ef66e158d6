#pragma once

#include "planner/session/session.h"
#include "tools/server/server_state.h"

namespace jaldi {

class Operation;

/// A client's session, and the operations that it has not closed. Thread-safe.
class ClientSession {
 public:
  /// `configuration` is as OpenSession brings it.
  ClientSession(ServerState& shared, std::string name, int protocol_number,
                const std::map<std::string, std::string>& configuration);

  /// Returns its handle.
  std::string add(std::shared_ptr<Operation> operation);
  /// Throws kInvalid if there is none.
  std::shared_ptr<Operation> find(const std::string& handle);
  /// Both cancel what is running, and wait for it to end.
  void close(const std::string& handle);
  void close_all();

  /// On this session; or on a new one, without the temporary tables, while a statement is running.
  void inspect(const std::function<void(Session&)>& look);

  ServerState& server;
  const std::string user;
  const int protocol;
  /// Whoever uses `session`, but for its thread-safe calls, holds this.
  std::timed_mutex turn;
  Session session;

 private:
  std::mutex mutex_;
  /// The oldest comes first.
  std::vector<std::pair<std::string, std::shared_ptr<Operation>>> operations_;
};

}  // namespace jaldi
