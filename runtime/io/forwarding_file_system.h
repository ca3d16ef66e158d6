#pragma once

#include "runtime/io/file_system.h"

namespace jaldi {

/// Passes every call on. A base for those that change a few.
class ForwardingFileSystem : public FileSystem {
 public:
  explicit ForwardingFileSystem(std::shared_ptr<FileSystem> inner) : inner_(std::move(inner)) {}

  std::unique_ptr<InputFile> open(const std::string& path) override { return inner_->open(path); }
  std::unique_ptr<OutputFile> create(const std::string& path) override { return inner_->create(path); }
  std::unique_ptr<ScratchFile> create_scratch(const std::string& directory) override {
    return inner_->create_scratch(directory);
  }
  std::optional<FileStatus> status(const std::string& path) override { return inner_->status(path); }
  std::vector<FileStatus> list(const std::string& directory) override { return inner_->list(directory); }
  std::vector<FileStatus> list_visible_files(const FileStatus& folder) override {
    return inner_->list_visible_files(folder);
  }
  std::string real_path(const std::string& path) override { return inner_->real_path(path); }
  void make_directories(const std::string& path) override { inner_->make_directories(path); }
  bool rename_if_absent(const std::string& from, const std::string& to) override {
    return inner_->rename_if_absent(from, to);
  }
  bool renames_atomically(const std::string& from_folder, const std::string& to_folder) override {
    return inner_->renames_atomically(from_folder, to_folder);
  }
  void remove(const std::string& path) override { inner_->remove(path); }
  void remove_if_empty(const std::string& folder) override { inner_->remove_if_empty(folder); }
  void sync(const std::string& path) override { inner_->sync(path); }

 protected:
  const std::shared_ptr<FileSystem> inner_;
};

}  // namespace jaldi
