#pragma once

#include "planner/session/session_host.h"
#include "tools/server/admission.h"
#include "tools/server/password.h"
#include "tools/server/query_history.h"

namespace jaldi {

class ClientSession;

/// What all connections share. Thread-safe.
struct ServerState {
  using Variables = std::vector<std::pair<std::string, std::string>>;

  [[nodiscard]] std::chrono::seconds seconds(Setting<std::int64_t> setting) const {
    return std::chrono::seconds(host.resources.settings.get(setting));
  }

  SessionHost host;
  const Password password;
  /// Those that each session starts with.
  const Variables variables;
  /// Turns DOT into SVG.
  const std::function<std::string(std::string_view)> draw;
  Admission admission{host.resources};
  QueryHistory history;

  /// By their handles. A client may cancel through another connection than the one that owns its session.
  std::map<std::string, std::shared_ptr<ClientSession>> sessions;
  std::mutex sessions_mutex;
};

}  // namespace jaldi
