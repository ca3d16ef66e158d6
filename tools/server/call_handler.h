#pragma once

#include "tools/server/Calls.h"
#include "tools/server/client_channel.h"
#include "tools/server/server_state.h"

namespace jaldi {

/// Answers the calls of one connection. The sessions that it opens end with it.
std::shared_ptr<hs2::CallsIf> make_call_handler(ServerState& server, ClientChannel& channel,
                                                std::string user);

}  // namespace jaldi
