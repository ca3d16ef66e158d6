#include "tools/server/client_session.h"

#include <absl/strings/strip.h>

#include "tools/server/operation.h"

namespace jaldi {
namespace {

/// Some clients never close theirs.
constexpr std::size_t kMostOperations = 64;
constexpr std::size_t kHandleBytes = 16;

}  // namespace

ClientSession::ClientSession(ServerState& shared, std::string name, int protocol_number,
                             const std::map<std::string, std::string>& configuration)
    : server(shared), user(std::move(name)), protocol(protocol_number), session(shared.host, user) {
  for (const auto& [variable, value] : server.variables) session.set_variable(variable, value);
  for (const auto& [written, value] : configuration) {
    std::string_view key = absl::StripPrefix(written, "set:");
    if (key == "use:database") {
      session.use_database(value);
    } else if (absl::ConsumePrefix(&key, "hivevar:")) {
      session.set_variable(std::string(key), value);
    } else {
      session.set(absl::StripPrefix(key, "hiveconf:"), value);
    }
  }
}

std::string ClientSession::add(std::shared_ptr<Operation> operation) {
  std::shared_ptr<Operation> dropped;
  const std::scoped_lock lock(mutex_);
  if (operations_.size() == kMostOperations) {
    const auto oldest =
        std::ranges::find_if(operations_, [](const auto& entry) { return entry.second->has_ended(); });
    if (oldest == operations_.end())
      throw Error(ErrorCode::kLimit, "a session can have at most 64 statements that have not ended");
    dropped = std::move(oldest->second);
    operations_.erase(oldest);
  }
  return operations_.emplace_back(random_bytes(kHandleBytes), std::move(operation)).first;
}

std::shared_ptr<Operation> ClientSession::find(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [own, operation] : operations_) {
    if (own == handle) return operation;
  }
  throw Error(ErrorCode::kInvalid,
              "Invalid OperationHandle: it has been closed, or 64 others have come since");
}

void ClientSession::close(const std::string& handle) {
  const std::shared_ptr<Operation> operation = find(handle);
  operation->cancel();
  const std::scoped_lock lock(mutex_);
  std::erase_if(operations_, [&](const auto& entry) { return entry.first == handle; });
}

void ClientSession::close_all() {
  decltype(operations_) closed;
  const std::scoped_lock lock(mutex_);
  closed.swap(operations_);
  for (const auto& [handle, operation] : closed) operation->cancel();
}

void ClientSession::inspect(const std::function<void(Session&)>& look) {
  if (const std::unique_lock own(turn, std::try_to_lock); own) return look(session);
  Session other(server.host, user);
  look(other);
}

}  // namespace jaldi
