#pragma once

#include "jaldi/plugin.h"
#include "operators/formats/format.h"

namespace jaldi {

/// Throws kInvalid if the definition is not sound.
std::shared_ptr<const Format> plugin_format(const JaldiFormat& format);

}  // namespace jaldi
