#pragma once

#include "runtime/io/file_system.h"
#include "runtime/settings.h"

namespace jaldi {

/// Takes URIs as well as paths, and sends each call to `local` or to S3 as physical_location() says.
/// What it lists is named under the location that it was given.
/// `settings` must outlive it, and may change between calls but not during one.
std::shared_ptr<FileSystem> make_routing_file_system(const Settings& settings,
                                                     std::shared_ptr<FileSystem> local);

}  // namespace jaldi
