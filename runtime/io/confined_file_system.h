#pragma once

#include "runtime/io/forwarding_file_system.h"

namespace jaldi {

/// Throws kFile for any path that leads outside its roots, or to what is private.
class ConfinedFileSystem final : public ForwardingFileSystem {
 public:
  struct Bounds {
    std::vector<std::string> roots;
    /// Neither these nor the folders above them can be moved or removed.
    std::vector<std::string> private_paths;
    /// A file or folder whose name begins with one of these is private wherever it is.
    std::vector<std::string> private_names;
  };

  ConfinedFileSystem(std::shared_ptr<FileSystem> inner, Bounds bounds);

  /// Not while another thread is using it.
  void add_root(const std::string& folder);

  std::unique_ptr<InputFile> open(const std::string& path) override;
  std::unique_ptr<OutputFile> create(const std::string& path) override;
  std::optional<FileStatus> status(const std::string& path) override;
  std::vector<FileStatus> list(const std::string& directory) override;
  std::vector<FileStatus> list_visible_files(const FileStatus& folder) override;
  void make_directories(const std::string& path) override;
  bool rename_if_absent(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void remove_if_empty(const std::string& folder) override;

 private:
  /// These two return `path`.
  const std::string& checked(const std::string& path);
  const std::string& checked_to_move(const std::string& path);

  Bounds bounds_;
};

}  // namespace jaldi
