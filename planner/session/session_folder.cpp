#include "planner/session/session_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "planner/catalog/location.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

constexpr std::string_view kSessionFolderPrefix = "jaldi-tables-";

/// A descriptor that holds the lock of a folder of this user's; -1 if it is taken, or the folder is gone.
int try_lock_folder(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return -1;
  struct stat status{};
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && lstat(path.c_str(), &status) == 0 &&
      status.st_uid == geteuid())
    return descriptor;
  close(descriptor);
  return -1;
}

void remove_locked_folder(const std::string& path, int descriptor) {
  std::error_code ignored;  // A later session tries again.
  std::filesystem::remove_all(path, ignored);
  close(descriptor);
}

}  // namespace

SessionFolder::SessionFolder(const std::string& scratch) {
  std::error_code ignored;  // mkdtemp meets the same cause.
  std::filesystem::create_directories(scratch, ignored);
  // Until the folder is locked, another process may take it for abandoned.
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    path_ = child_location(absolute_location(scratch), std::string(kSessionFolderPrefix) + "XXXXXX");
    if (attempt == 10 || !mkdtemp(path_.data())) {
      throw Error(ErrorCode::kFile, "cannot make a folder for temporary tables in '" + scratch +
                                        "': " + std::generic_category().message(errno));
    }
    descriptor_ = try_lock_folder(path_);
  }
}

SessionFolder::~SessionFolder() { remove_locked_folder(path_, descriptor_); }

void SessionFolder::remove_abandoned(const std::string& scratch) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(scratch, failure), end; entry != end;
       entry.increment(failure)) {
    const std::string& path = entry->path().native();
    if (!file_name(path).starts_with(kSessionFolderPrefix)) continue;
    if (const int descriptor = try_lock_folder(path); descriptor >= 0) remove_locked_folder(path, descriptor);
  }
}

std::string SessionFolder::unused_path() { return child_location(path_, std::to_string(++paths_given_)); }

}  // namespace jaldi
