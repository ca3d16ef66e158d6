#pragma once

#include "planner/session/session_state.h"

// The functions that CREATE FUNCTION declares. No Java runs, so only the classes of Hive's own functions
// work.

namespace jaldi {

/// The built-in function that a declared one stands for; nothing if `name` was not declared.
/// Throws kUnsupported if its class is not one of Hive's.
std::optional<std::string> resolve_declared_function(const std::string& name, SessionState& session);

/// A permanent one's has its database.
std::vector<std::string> declared_function_names(SessionState& session);

}  // namespace jaldi
