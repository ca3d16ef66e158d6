#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/commit/file_changes.h"

namespace jaldi {

/// The files that one Write step has made so far, out of sight. Folders are named relative to the table's:
/// "" is that one itself. It touches nothing until it is used.
class StagedFiles {
 public:
  /// The files' final names end in `file_suffix`.
  StagedFiles(FileSystem& files, FileChanges* changes, std::string table_path, std::string file_suffix);

  /// A file that will be named after `number`, as Hive names a bucket's. Thread-safe.
  std::unique_ptr<OutputFile> create_file(const std::string& folder, std::uint32_t number);
  /// Makes `folder` part of the commit even if it gets no file.
  void add_folder(const std::string& folder) { folders_.try_emplace(folder); }
  /// Leaves the files of that number out of the commit, and the folders that have no others.
  void discard_files(std::uint32_t number);

  /// Adds the files, which must be closed, to the commit. With `overwrite` they replace what their folders
  /// hold.
  void hand_over(bool overwrite, const std::function<std::string(const std::string& folder)>& path_of);

 private:
  struct StagedFile {
    std::string path;
    std::uint32_t number = 0;
  };

  FileChanges& changes();

  FileSystem& files_;
  FileChanges* changes_;
  std::string table_path_;
  std::string file_suffix_;
  std::mutex mutex_;
  std::map<std::string, std::vector<StagedFile>> folders_;
};

}  // namespace jaldi
