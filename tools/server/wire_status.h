#pragma once

#include "tools/server/hs2_types.h"
#include "tools/server/operation.h"

// How a call or a statement has fared, as HiveServer2 says it.

namespace jaldi {

hs2::Status wire_failure(const Error& error);
hs2::StateReply wire_state(const Operation::Status& status, bool with_progress);

}  // namespace jaldi
