#pragma once

#include <functional>

#include "runtime/io/file_system.h"

namespace jaldi {

/// Replaces a file at `to`.
void copy_file_bytes(FileSystem& files, const std::string& from, const std::string& to);

using FileCopier = std::function<void(const FileStatus& from, const std::string& to)>;

/// A file, or a folder with all that it holds, hidden names too. Throws kFile if `to` lies under it.
void copy_tree(FileSystem& files, const FileStatus& from, const std::string& to, const FileCopier& copy_file);

/// rename_if_absent() where there is no rename. All is copied before anything is deleted, so wherever it is
/// cut short, one of the two is whole, and merging either into the other loses nothing.
bool rename_by_copying(FileSystem& files, const std::string& from, const std::string& to,
                       const FileCopier& copy_file);

}  // namespace jaldi
