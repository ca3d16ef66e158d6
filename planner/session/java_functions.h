#pragma once

#include "planner/session/session_state.h"

// The functions that CREATE FUNCTION declares. No Java runs, so a class must be one of Hive's own, or an
// added function must have its name or the declared one.

namespace jaldi {

/// The function of the registry that a declared one stands for; nothing if `name` was not declared.
/// Throws kUnsupported if there is none.
std::optional<std::string> resolve_declared_function(const std::string& name, SessionState& session);

/// A permanent one's has its database.
std::vector<std::string> declared_function_names(SessionState& session);

}  // namespace jaldi
