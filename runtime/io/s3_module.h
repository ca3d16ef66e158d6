#pragma once

#include <memory>

#include "runtime/io/file_system.h"

// S3 comes from Arrow, whose libraries take several times as long to load as the rest of jaldi. So it is a
// shared object, with its own copy of this layer, which works because that has no global state.

namespace jaldi {

struct S3Connection;

/// Its paths are "s3a://bucket/key". A folder is a common prefix, or an empty object whose key ends in a
/// slash. Loads the module on first use, from beside the program or library that holds this code, or from the
/// library folder of its installation. Throws kFile if it cannot.
std::shared_ptr<FileSystem> connect_to_s3(const S3Connection& connection);

}  // namespace jaldi

/// The module's only symbol.
extern "C" [[gnu::visibility("default")]] void jaldi_connect_to_s3(const jaldi::S3Connection& connection,
                                                                   std::shared_ptr<jaldi::FileSystem>& store);
