#include "tools/server/server.h"

#include <thrift/TOutput.h>

#include "planner/catalog/location.h"
#include "planner/session/session_state.h"
#include "tools/server/client_session.h"
#include "tools/server/connections.h"

namespace jaldi {
namespace {

constexpr std::chrono::seconds kLoginTime{10};

}  // namespace

Server::Server(const ServerOptions& options) : listener_(options.address) {
  // Thrift would print what a client got wrong.
  apache::thrift::GlobalOutput.setOutputFunction([](const char*) {});
  const std::string password_file =
      options.password_file.empty()
          ? child_location(warehouse_folder(options.settings), ".jaldi-server-password")
          : absolute_location(options.password_file);
  std::vector private_paths{password_file};
  if (!options.address.tls_key.empty()) private_paths.push_back(absolute_location(options.address.tls_key));
  state_.reset(new ServerState{
      {options.settings, private_paths}, {password_file, options.tell}, options.variables, options.draw});
  // The operator should hear of a bad metastore or plug-in now, and not a client later.
  Session trial(state_->host, "");
  static_cast<void>(trial.functions());
  trial.use_database(kDefaultDatabase);
  options.tell("listening on " + listener_.address());
}

Server::~Server() = default;

void Server::run() {
  listener_.run([this](ClientChannel& channel) {
    const ClientChannel::Deadline deadline = std::chrono::steady_clock::now() + kLoginTime;
    (channel.peek(deadline) == kSaslStart ? serve_thrift : serve_http)(channel, *state_, deadline);
  });
}

}  // namespace jaldi
