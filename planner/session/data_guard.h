#pragma once

#include "planner/catalog/catalog.h"
#include "runtime/io/file_system.h"

namespace jaldi {

/// Keeps a drop or an overwrite from taking the warehouse, the home folder or another table with it.
class DataGuard {
 public:
  DataGuard(FileSystem& files, const std::string& warehouse, const std::vector<DataFolder>& tables);

  void protect(std::string description, const std::string& path);
  /// Stops protecting that table's folders.
  void release(const Table& table);
  /// Throws kInvalid if `folder` is or holds anything protected. `action` completes "refusing to".
  void check(std::string_view action, const std::string& folder) const;

 private:
  struct Protected {
    std::string description;
    std::string path;
    /// A link inside a folder goes with it, and so does a folder that a link elsewhere leads to.
    std::string real_path;
  };

  FileSystem& files_;
  std::vector<Protected> protected_;
};

}  // namespace jaldi
