#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "runtime/io/file_system.h"

namespace jaldi::testing {

/// Local files, but for one step that fails with kIo, and for what the hooks do. It also counts open files.
class FaultyFileSystem final : public FileSystem {
 public:
  std::unique_ptr<InputFile> open(const std::string& path) override;
  std::unique_ptr<OutputFile> create(const std::string& path) override;
  std::unique_ptr<ScratchFile> create_scratch(const std::string& path) override;
  std::optional<FileStatus> status(const std::string& path) override { return step().status(path); }
  std::vector<FileStatus> list(const std::string& path) override { return step().list(path); }
  void make_directories(const std::string& path) override { step().make_directories(path); }
  bool rename_if_absent(const std::string& from, const std::string& to) override;
  bool renames_atomically(const std::string& from_folder, const std::string& to_folder) override {
    return step().renames_atomically(from_folder, to_folder);
  }
  void remove(const std::string& path) override { step().remove(path); }
  void remove_if_empty(const std::string& folder) override { step().remove_if_empty(folder); }
  void sync(const std::string& path) override { step().sync(path); }

  std::atomic<int> steps = 0;
  int failing_step = -1;
  /// Of the files that are being written.
  std::atomic<int> most_open = 0;
  std::atomic<int> open_scratch_files = 0;
  std::atomic<std::uint64_t> scratch_bytes = 0;

  // Hooks may throw, and are called from any thread.
  /// Gets "open", "read", "create", "write", "close", "spill" or "rename", and the path, before the step.
  std::function<void(std::string_view action, const std::string& path)> before;
  /// May damage the bytes. Once it has returned false, the file is lost: this and all later reads fail.
  std::function<bool(std::span<char> bytes)> after_scratch_read;

 private:
  class Input;
  class Output;
  class Scratch;

  FileSystem& step();
  FileSystem& step(std::string_view action, const std::string& path);

  std::shared_ptr<FileSystem> local_ = make_local_file_system();
  std::atomic<int> open_ = 0;
};

}  // namespace jaldi::testing
