#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>

struct flock;

namespace jaldi {

enum class LockMode {
  kRead,          ///< Kept out by kCommit.
  kWrite,         ///< Preparing a change. Kept out by kWriteAlone.
  kWriteAlone,    ///< Preparing a change that rests on what is there. Kept out by kWrite and kWriteAlone.
  kWaitToCommit,  ///< Keeps nobody out, but lets readers see that they are in the way.
  kCommit,        ///< Moving files. Kept out by kRead and kCommit.
};

/// A lock on a path also covers all that lies under it.
struct PathLock {
  LockMode mode;
  std::string path;

  auto operator<=>(const PathLock&) const = default;
};

/// One holder's locks, which other holders see if they name the same folder, in this process or another.
/// They end with the holder or its process, and need neither a file nor the right to write. Not thread-safe.
class PathLocks {
 public:
  explicit PathLocks(std::string folder);
  PathLocks(const PathLocks&) = delete;
  ~PathLocks();

  /// Takes all of them or none, and never waits. Two rivals may both fail.
  [[nodiscard]] bool try_take(std::span<const PathLock> locks);
  void release(const PathLock& lock);
  void release_all();

  [[nodiscard]] const std::set<PathLock>& held() const { return held_; }
  [[nodiscard]] bool covers(const PathLock& lock) const;
  /// Whether another holder has a lock of that mode on, above or under that path.
  [[nodiscard]] bool is_held_by_another(const PathLock& lock) const;

 private:
  void count_marks(const PathLock& lock, int change);
  [[nodiscard]] bool is_marked_by_another(std::int64_t byte) const;
  void control(int command, struct flock& range) const;

  std::string folder_;
  int descriptor_;
  std::set<PathLock> held_;
  /// How many of the held locks need each byte.
  std::map<std::int64_t, int> marks_;
};

}  // namespace jaldi
