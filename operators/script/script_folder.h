#pragma once

#include "operators/pipeline/stage.h"
#include "runtime/io/private_folder.h"
#include "runtime/process/piped_process.h"

namespace jaldi {

/// Where a script runs: a new folder with the files and archives that it needs, or without any, the current
/// one.
class ScriptFolder {
 public:
  ScriptFolder(std::vector<std::string> files, std::vector<std::string> archives, const Resources& resources)
      : files_(std::move(files)), archives_(std::move(archives)), resources_(resources) {}

  /// Does a part of the work of filling it. Returns false if none was left.
  bool fill_further();
  /// Empty for the current one.
  [[nodiscard]] std::string path() const { return folder_ ? folder_->path() : ""; }

 private:
  /// The new folder's entry of the name that `location` has.
  std::string place_for(const std::string& location);
  void copy(const std::string& location);
  void start_unpacking(const std::string& archive);
  void go_on_unpacking();

  /// Those that are not in it yet.
  std::vector<std::string> files_;
  std::vector<std::string> archives_;
  const Resources& resources_;
  std::optional<PrivateFolder> folder_;
  std::optional<PipedProcess> unpacker_;
};

/// How long a driver waits for a program before it lets other work have its thread.
inline constexpr std::chrono::milliseconds kPatienceWithProgram{1};

}  // namespace jaldi
