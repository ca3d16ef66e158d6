#pragma once

#include "operators/formats/format.h"
#include "runtime/settings.h"

namespace jaldi {

/// What a writer of `format` is given: a table's properties, and the session's settings for what those leave
/// open, such as the codec.
FormatProperties write_properties(std::string_view format, FormatProperties properties,
                                  const Settings& settings);

}  // namespace jaldi
