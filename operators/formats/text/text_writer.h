#pragma once

#include <memory>

#include "operators/formats/text/text_options.h"

namespace jaldi {

/// Writes what LazySimpleSerDe does. As there, a separator inside a string is protected only if the table has
/// an escape byte.
std::unique_ptr<FormatWriter> make_text_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                               const FormatProperties& properties, TextOptions options);

}  // namespace jaldi
