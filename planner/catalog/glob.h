#pragma once

#include "runtime/io/file_system.h"

namespace jaldi {

/// The files and folders that an absolute path names, ordered by name. As in Hadoop, it may hold the
/// wildcards
/// *, ?, [a-z] and {one,other}, which never match a hidden name. A path that exists is taken as it is.
std::vector<FileStatus> expand_glob(FileSystem& files, const std::string& pattern);

}  // namespace jaldi
