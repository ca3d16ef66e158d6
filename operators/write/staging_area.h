#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/io/file_system.h"

namespace jaldi {

/// A hidden folder in which a table's new files wait until they all move into place, or none does.
/// Folders are named relative to the table's: "" is that one itself. It touches nothing until it is used.
class StagingArea {
 public:
  /// The files' final names end in `file_suffix`.
  StagingArea(FileSystem& files, std::string table_path, std::string file_suffix = {});

  /// A file that prepare_commit() will name after `number`, as Hive names a bucket's. Thread-safe.
  std::unique_ptr<OutputFile> create_file(const std::string& folder, std::uint32_t number);
  /// Makes `folder` part of the commit even if it gets no file. Thread-safe.
  void add_folder(const std::string& folder);

  /// Leaves the files of that number out of the commit, and the folders that have no others.
  void discard_files(std::uint32_t number);

  /// Moves the files, which must be closed. With `overwrite` they replace what their folders held, hidden
  /// names aside, which is only set aside.
  void prepare_commit(bool overwrite);
  /// Deletes what was set aside, and returns the folders.
  std::vector<std::string> commit();
  /// Takes back all that was done, the moves of prepare_commit() included, as far as the file system
  /// allows.
  void abort() noexcept;

  [[nodiscard]] std::string path_of(const std::string& folder) const;

 private:
  struct StagedFile {
    std::string path;
    std::uint32_t number = 0;
  };
  struct Move {
    std::string from;
    std::string to;
  };

  std::string next_staging_path();
  void make_folder(const std::string& path);
  bool try_move(const std::string& from, const std::string& to);
  void set_aside_contents(const std::string& folder_path);
  void publish(const StagedFile& file, const std::string& folder_path);

  FileSystem& files_;
  std::string table_path_;
  std::string file_suffix_;
  std::mutex mutex_;
  std::string staging_path_;
  std::uint64_t staged_names_ = 0;
  std::map<std::string, std::vector<StagedFile>> folders_;
  // What abort() undoes, oldest first.
  std::vector<std::string> made_folders_;
  std::vector<Move> moves_;
};

}  // namespace jaldi
