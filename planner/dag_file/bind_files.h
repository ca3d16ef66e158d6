#pragma once

#include "operators/functions/function_registry.h"
#include "operators/operators.pb.h"
#include "runtime/io/file_system.h"

namespace jaldi {

/// Expands a scan's patterns, and fills in from its files what it left out: format, columns and partitions.
/// A scan that leaves out nothing needs no files, unless `paths_must_exist`.
void bind_files(proto::Scan& scan, FileSystem& files, const FunctionRegistry& functions,
                bool paths_must_exist);

/// Takes a format that was left out from the path's extension.
void bind_files(proto::Write& write, const FunctionRegistry& functions);

}  // namespace jaldi
