#pragma once

#include "tools/server/server_state.h"

namespace jaldi {

struct StatusPage {
  std::string type;
  std::string content;
};

/// "/" lists the queries, "/query/N" shows one, and "/query/N.svg" draws its DAG.
std::optional<StatusPage> status_page(std::string_view path, ServerState& server);

}  // namespace jaldi
