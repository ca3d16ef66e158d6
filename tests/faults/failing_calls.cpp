// Preloaded into a process, this makes one of the calls that change files go wrong, the metastore's included.
// JALDI_FAULT is "kill N", "fail N" or "full N": at the Nth call, counted from 0, the process is killed, or
// that call fails, or all calls that need room fail from then on. Reaching it prints "fault injected".

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

std::atomic<long> calls_so_far = 0;

bool should_fail(bool needs_room) {
  const char* fault = std::getenv("JALDI_FAULT");
  if (fault == nullptr) return false;
  const long call = calls_so_far++, chosen = std::atol(std::strchr(fault, ' '));
  const std::string_view kind(fault, 4), notice = "fault injected\n";
  if (call == chosen && write(STDERR_FILENO, notice.data(), notice.size()) < 0) std::abort();
  if (call == chosen && kind == "kill") raise(SIGKILL);
  errno = kind == "full" ? ENOSPC : EIO;
  return kind == "full" ? call >= chosen && needs_room : call == chosen;
}

template <typename Result, typename... Arguments>
Result call_through(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <typename Result = int, typename... Arguments>
Result attempt(const char* name, bool needs_room, Arguments... arguments) {
  return should_fail(needs_room) ? -1 : call_through<Result>(name, arguments...);
}

int attempt_open(const char* name, const char* path, int flags, mode_t mode) {
  if ((flags & O_CREAT) == 0) return call_through<int>(name, path, flags, mode);
  return attempt(name, access(path, F_OK) != 0, path, flags, mode);
}

}  // namespace

// Under names of their own, so that they need not match the C library's declarations.
#define JALDI_REPLACES(name) __asm__(#name) __attribute__((visibility("default")))
int on_open(const char* path, int flags, mode_t mode) JALDI_REPLACES(open);
int on_open64(const char* path, int flags, mode_t mode) JALDI_REPLACES(open64);
int on_mkdir(const char* path, mode_t mode) JALDI_REPLACES(mkdir);
ssize_t on_pwrite(int file, const void* bytes, size_t size, off_t offset) JALDI_REPLACES(pwrite);
ssize_t on_pwrite64(int file, const void* bytes, size_t size, off_t offset) JALDI_REPLACES(pwrite64);
int on_fsync(int file) JALDI_REPLACES(fsync);
int on_rename(int from_at, const char* from, int to_at, const char* to, unsigned flags)
    JALDI_REPLACES(renameat2);
int on_remove(const char* path) JALDI_REPLACES(remove);
int on_rmdir(const char* path) JALDI_REPLACES(rmdir);
int on_unlinkat(int at, const char* path, int flags) JALDI_REPLACES(unlinkat);

int on_open(const char* path, int flags, mode_t mode) { return attempt_open("open", path, flags, mode); }
int on_open64(const char* path, int flags, mode_t mode) { return attempt_open("open64", path, flags, mode); }
int on_mkdir(const char* path, mode_t mode) { return attempt("mkdir", true, path, mode); }
ssize_t on_pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return attempt<ssize_t>("pwrite", true, file, bytes, size, offset);
}
ssize_t on_pwrite64(int file, const void* bytes, size_t size, off_t offset) {
  return attempt<ssize_t>("pwrite64", true, file, bytes, size, offset);
}
int on_fsync(int file) { return attempt("fsync", false, file); }
int on_rename(int from_at, const char* from, int to_at, const char* to, unsigned flags) {
  return attempt("renameat2", false, from_at, from, to_at, to, flags);
}
int on_remove(const char* path) { return attempt("remove", false, path); }
int on_rmdir(const char* path) { return attempt("rmdir", false, path); }
int on_unlinkat(int at, const char* path, int flags) { return attempt("unlinkat", false, at, path, flags); }
