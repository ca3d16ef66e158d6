#include "runtime/io/private_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "runtime/error.h"
#include "runtime/io/paths.h"

namespace jaldi {
namespace {

constexpr std::string_view kPrefix = "jaldi-private-";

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

PrivateFolder::PrivateFolder(const std::string& scratch) {
  std::error_code ignored;  // mkdtemp meets the same cause.
  std::filesystem::create_directories(scratch, ignored);
  // Until the folder is locked, another process may take it for abandoned.
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    path_ = (std::filesystem::absolute(scratch, ignored) / kPrefix).lexically_normal().string() + "XXXXXX";
    if (attempt == 10 || !mkdtemp(path_.data())) {
      throw Error(ErrorCode::kFile, "cannot make a temporary folder in '" + scratch +
                                        "': " + std::generic_category().message(errno));
    }
    descriptor_ = try_lock_folder(path_);
  }
}

PrivateFolder::~PrivateFolder() { remove_locked_folder(path_, descriptor_); }

void PrivateFolder::remove_abandoned(const std::string& scratch) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(scratch, failure), end; entry != end;
       entry.increment(failure)) {
    const std::string& path = entry->path().native();
    if (!file_name(path).starts_with(kPrefix)) continue;
    if (const int descriptor = try_lock_folder(path); descriptor >= 0) remove_locked_folder(path, descriptor);
  }
}

std::string PrivateFolder::unused_path() { return child_location(path_, std::to_string(++paths_given_)); }

}  // namespace jaldi
