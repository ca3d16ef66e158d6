#pragma once

#include <string>

namespace jaldi {

/// A new local folder, which only its user can enter. It goes with this object. It is locked meanwhile, which
/// tells it from one whose process was killed.
class PrivateFolder {
 public:
  explicit PrivateFolder(const std::string& scratch);
  PrivateFolder(const PrivateFolder&) = delete;
  ~PrivateFolder();

  /// Removes what this user's killed processes left in `scratch`.
  static void remove_abandoned(const std::string& scratch);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// A name in it that has not been given before.
  std::string unused_path();

 private:
  std::string path_;
  int descriptor_ = -1;
  unsigned paths_given_ = 0;
};

}  // namespace jaldi
