#pragma once

#include <map>
#include <mutex>
#include <set>

#include "runtime/commit/journal.h"

namespace jaldi {

/// What one commit is to do to files. Until apply(), nothing happens that a reader could see. Then removals
/// come first and additions last, whatever the order of the calls; no move may depend on another,
/// and nothing can be added under a path that is removed. Paths have no trailing slash. Thread-safe until
/// apply().
class FileChanges {
 public:
  FileChanges(FileSystem& files, Journal& journal) : files_(files), journal_(journal) {}

  /// An unused name in a hidden folder, for a file that may be added to `folder` or under it.
  std::string staging_path(const std::string& folder);

  /// With the folders above it.
  void make_folder(const std::string& folder);
  /// Removes what the folder holds, but for hidden names, and makes it if it is missing.
  void clear_folder(const std::string& folder);
  /// A file, or a folder with all that it holds. Nothing being there is no error.
  void remove(const std::string& path);
  /// A file or a folder, within one file system. It is an error if `to` is taken.
  void move(const std::string& from, const std::string& to);

  /// Moves a file into `folder` as `name` or, as in Hive, with "_copy_1" and so on if that is taken.
  /// It may come from another file system, or from the folder itself while that is cleared.
  void add_file(const std::string& source, const std::string& folder, std::string name);
  /// The same, but the source stays.
  void add_copy(const std::string& source, const std::string& folder, std::string name);

  /// Takes the steps through the journal, which can still take them back. Nobody else may be using the paths.
  void apply();

 private:
  struct Addition {
    std::string source;
    std::string name;
  };
  struct Folder {
    bool cleared = false;
    std::vector<Addition> additions;
  };

  std::string name_in_staging(std::string_view folder);
  [[nodiscard]] bool is_staged_for(std::string_view path, std::string_view folder) const;
  bool note_missing_folders(std::string_view folder, std::set<std::string>& missing);
  void set_aside(const std::string& path, Journal::Steps& steps);
  std::set<std::string> set_aside_contents(const std::string& folder, Journal::Steps& steps);
  void plan_additions(const std::string& path, const Folder& folder, std::set<std::string> taken,
                      Journal::Steps& steps);

  FileSystem& files_;
  Journal& journal_;
  std::mutex mutex_;
  /// By the folder that holds each.
  std::map<std::string, std::string, std::less<>> staging_folders_;
  std::uint64_t staged_names_ = 0;
  std::map<std::string, Folder> folders_;
  std::set<std::string> removals_;
  std::vector<Journal::Move> moves_;
};

}  // namespace jaldi
