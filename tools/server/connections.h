#pragma once

#include "tools/server/client_channel.h"
#include "tools/server/server_state.h"

// The two protocols that share the server's port. Each function serves one connection to its end, and gives
// the client until `login_deadline` to show the password.

namespace jaldi {

/// The first byte of a connection in Thrift's SASL.
inline constexpr char kSaslStart = 1;

void serve_thrift(ClientChannel& channel, ServerState& server, ClientChannel::Deadline login_deadline);
void serve_http(ClientChannel& channel, ServerState& server, ClientChannel::Deadline login_deadline);

}  // namespace jaldi
