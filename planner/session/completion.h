#pragma once

#include "planner/session/session_state.h"

namespace jaldi {

/// As Session::completions().
std::vector<std::string> find_completions(std::string_view statement, std::size_t cursor,
                                          SessionState& session);

}  // namespace jaldi
