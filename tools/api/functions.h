#pragma once

#include "jaldi/function.h"
#include "operators/functions/user_function.h"
#include "planner/sql/parameters.h"
#include "tools/api/user_code.h"

namespace jaldi {

/// What it throws is noted in the scope that `code` has at that time.
UserFunction internal_function(const api::Function& function, const UserCode& code);

ParameterRow literals_of(const api::Parameters& values);

}  // namespace jaldi
