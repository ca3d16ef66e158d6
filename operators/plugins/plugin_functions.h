#pragma once

#include "jaldi/plugin.h"
#include "operators/functions/user_function.h"

namespace jaldi {

// Both throw if the definition is not sound.
UserFunction plugin_function(const JaldiFunction& function, FunctionKind kind);
UserFunction plugin_function(const JaldiAggregate& aggregate);

}  // namespace jaldi
