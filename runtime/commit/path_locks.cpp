#include "runtime/commit/path_locks.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <vector>

#include "runtime/columns/hash.h"
#include "runtime/error.h"
#include "runtime/io/paths.h"

// A lock is a set of marks: one on its path, and one on each folder above that says "something under here".
// A mark is a shared lock on one byte of the folder's descriptor, chosen by a hash. A holder marks first and
// then looks for rivals' marks, so of two rivals at least one sees the other.

namespace jaldi {
namespace {

enum class Reach { kHere, kUnder };

std::int64_t mark_byte(LockMode mode, Reach reach, std::string_view path) {
  const std::string name = std::string{static_cast<char>(mode), static_cast<char>(reach)}.append(path);
  return static_cast<std::int64_t>(hash_bytes(name.data(), name.size()) >> 2);
}

struct flock one_byte(short type, std::int64_t byte) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

std::vector<LockMode> rivals_of(LockMode mode) {
  using enum LockMode;
  switch (mode) {
    case kRead: return {kCommit};
    case kWrite: return {kWriteAlone};
    case kWriteAlone: return {kWrite, kWriteAlone};
    case kWaitToCommit: return {};
    case kCommit: return {kRead, kCommit};
  }
  internal_error("unknown lock mode");
}

[[noreturn]] void fail(const std::string& folder) {
  throw Error(ErrorCode::kFile, folder + ": cannot lock: " + std::generic_category().message(errno));
}

}  // namespace

PathLocks::PathLocks(std::string folder)
    : folder_(std::move(folder)), descriptor_(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail(folder_);
}

PathLocks::~PathLocks() { close(descriptor_); }

bool PathLocks::try_take(std::span<const PathLock> locks) {
  std::vector<PathLock> added;
  for (const PathLock& lock : locks) {
    if (!held_.insert(lock).second) continue;
    added.push_back(lock);
    count_marks(lock, 1);
  }
  const bool has_rival = std::ranges::any_of(added, [&](const PathLock& lock) {
    return std::ranges::any_of(rivals_of(lock.mode),
                               [&](LockMode rival) { return is_held_by_another({rival, lock.path}); });
  });
  if (!has_rival) return true;
  for (const PathLock& lock : added) release(lock);
  return false;
}

void PathLocks::release(const PathLock& lock) {
  if (held_.erase(lock) > 0) count_marks(lock, -1);
}

void PathLocks::release_all() {
  struct flock everything{.l_type = F_UNLCK, .l_whence = SEEK_SET};
  control(F_OFD_SETLK, everything);
  held_.clear();
  marks_.clear();
}

bool PathLocks::covers(const PathLock& lock) const {
  for (std::string_view path = lock.path; !path.empty(); path = parent_location(path)) {
    if (held_.contains({lock.mode, std::string(path)})) return true;
  }
  return false;
}

bool PathLocks::is_held_by_another(const PathLock& lock) const {
  for (std::string_view path = lock.path; !path.empty(); path = parent_location(path)) {
    if (is_marked_by_another(mark_byte(lock.mode, Reach::kHere, path))) return true;
  }
  return is_marked_by_another(mark_byte(lock.mode, Reach::kUnder, lock.path));
}

void PathLocks::count_marks(const PathLock& lock, int change) {
  Reach reach = Reach::kHere;
  for (std::string_view path = lock.path; !path.empty(); path = parent_location(path)) {
    const std::int64_t byte = mark_byte(lock.mode, reach, path);
    struct flock range = one_byte((marks_[byte] += change) > 0 ? F_RDLCK : F_UNLCK, byte);
    control(F_OFD_SETLK, range);
    reach = Reach::kUnder;
  }
}

bool PathLocks::is_marked_by_another(std::int64_t byte) const {
  struct flock range = one_byte(F_WRLCK, byte);
  control(F_OFD_GETLK, range);
  return range.l_type != F_UNLCK;
}

void PathLocks::control(int command, struct flock& range) const {
  if (fcntl(descriptor_, command, &range) != 0) fail(folder_);
}

}  // namespace jaldi
