#pragma once

#include "runtime/settings.h"
#include "tools/server/client_channel.h"

namespace jaldi {

struct ServerState;

struct ServerOptions {
  ListenAddress address;
  /// Where each session starts.
  Settings settings;
  std::vector<std::pair<std::string, std::string>> variables;
  /// Empty for a hidden one in the warehouse.
  std::string password_file;
  /// Turns DOT into SVG, on any thread.
  std::function<std::string(std::string_view)> draw;
  /// Takes a line for the operator.
  std::function<void(const std::string&)> tell;
};

/// Speaks HiveServer2's protocol, and shows its queries over HTTP on the same port.
class Server {
 public:
  /// It listens from now on.
  explicit Server(const ServerOptions& options);
  ~Server();

  /// Returns after stop(), once every statement has been cancelled and every session closed.
  void run();
  /// Thread-safe.
  void stop() { listener_.stop(); }

 private:
  Listener listener_;
  std::unique_ptr<ServerState> state_;
};

}  // namespace jaldi
