#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <format>
#include <system_error>
#include <utility>

#include "runtime/error.h"
#include "runtime/io/file_system.h"
#include "runtime/types/native.h"

namespace jaldi {
namespace {

bool is_lasting(std::error_code cause) {
  constexpr std::array kLasting{ENOENT,       ENOTDIR, EISDIR, EEXIST, EACCES, EPERM,  EROFS, ELOOP,
                                ENAMETOOLONG, EINVAL,  ESPIPE, EXDEV,  EFBIG,  ENOSPC, EDQUOT};
  return std::ranges::find(kLasting, cause.value()) != kLasting.end();
}

[[noreturn]] void fail(const std::string& path, const std::string& action,
                       std::error_code cause = {errno, std::generic_category()}) {
  throw Error(is_lasting(cause) ? ErrorCode::kFile : ErrorCode::kIo,
              path + ": cannot " + action + ": " + cause.message());
}

class LocalFile final : public ScratchFile, public OutputFile {
 public:
  LocalFile(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {
    struct stat status{};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) fail(path_, "open");
    size_ = status.st_size;
  }
  LocalFile(const LocalFile&) = delete;
  ~LocalFile() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  [[nodiscard]] const std::string& path() const override { return path_; }
  [[nodiscard]] std::uint64_t size() const override { return size_; }

  void read_at(std::uint64_t offset, std::size_t bytes, void* out) const override {
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, static_cast<char*>(out) + done,
                                                     bytes - done, static_cast<off_t>(offset + done)));
      if (count < 0) fail(path_, "read");
      if (count == 0) {
        throw Error(ErrorCode::kData,
                    path_ + ": the file is truncated: it ends before byte " + std::to_string(offset + bytes));
      }
      done += count;
    }
  }

  /// Whoever changes a file moves its ctime, which nobody can set. But the clock moves in ticks, and a write
  /// is stamped before it is done, or only now and then if it goes through a mapping.
  [[nodiscard]] std::string version() const override {
    using namespace std::chrono_literals;
    const std::optional<bool> is_being_written = is_open_for_writing();
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    struct stat status{};
    if (is_being_written == true || fstat(descriptor_, &status) != 0) return {};
    const std::chrono::nanoseconds changed(status.st_ctim.tv_sec * kNanosPerSecond + status.st_ctim.tv_nsec);
    const bool can_be_quick = is_being_written.has_value() && status.st_ctim.tv_nsec != 0;
    if (now - changed < (can_be_quick ? 50ms : 3s) || std::cmp_not_equal(status.st_size, size_)) return {};
    return std::format("{} {} {} {}", status.st_dev, status.st_ino, size_, changed.count());
  }

  void write_at(std::uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
      if (count < 0) fail(path_, "write");
      bytes.remove_prefix(count);
      offset += count;
    }
  }

  void write(std::string_view bytes) override {
    write_at(size_, bytes);
    size_ += bytes.size();
  }

  void sync() {
    if (fsync(descriptor_) != 0 && errno != EINVAL) fail(path_, "write");
  }

  void close() override {
    if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail(path_, "write");
  }

 private:
  /// Linux refuses a lease on such a file. It does not say for other users' files.
  [[nodiscard]] std::optional<bool> is_open_for_writing() const {
    // A writer that comes while the lease lasts raises a signal, and this one is ignored.
    fcntl(descriptor_, F_SETSIG, SIGURG);
    if (fcntl(descriptor_, F_SETLEASE, F_RDLCK) != 0)
      return errno == EAGAIN ? std::optional(true) : std::nullopt;
    fcntl(descriptor_, F_SETLEASE, F_UNLCK);
    return false;
  }

  std::string path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

class LocalFileSystem final : public FileSystem {
 public:
  std::unique_ptr<InputFile> open(const std::string& path) override { return open_file(path, O_RDONLY); }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  }

  std::unique_ptr<ScratchFile> create_scratch(const std::string& directory) override {
    make_directories(directory);
    std::string description = "a scratch file in " + directory;
    std::string path = directory + "/jaldi-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    auto file = std::make_unique<LocalFile>(std::move(description), descriptor);
    unlink(path.c_str());
    return file;
  }

  std::optional<FileStatus> status(const std::string& path) override {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
      fail(path, "read");
    }
    return FileStatus{path, S_ISDIR(status.st_mode), static_cast<std::uint64_t>(status.st_size),
                      status.st_mtim.tv_sec * kNanosPerSecond + status.st_mtim.tv_nsec};
  }

  std::vector<FileStatus> list(const std::string& directory) override {
    std::vector<FileStatus> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
      if (auto found = status(entry->path())) {
        entries.push_back(std::move(*found));
      } else if (std::error_code ignored; entry->is_symlink(ignored)) {
        throw Error(ErrorCode::kFile, entry->path().string() + ": the link leads to no file");
      }
    }
    if (error) fail(directory, "list", error);
    std::ranges::sort(entries, {}, &FileStatus::path);
    return entries;
  }

  void make_directories(const std::string& path) override {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error) fail(path, "make the folder", error);
  }

  bool rename_if_absent(const std::string& from, const std::string& to) override {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
    const std::error_code error(errno, std::generic_category());
    if (error == std::errc::file_exists) return false;
    fail(from, "rename to " + to, error);
  }

  // Linux compares the mounts before it refuses to rename ".".
  bool renames_atomically(const std::string& from_folder, const std::string& to_folder) override {
    return std::rename((from_folder + "/.").c_str(), (to_folder + "/.").c_str()) == 0 || errno != EXDEV;
  }

  void remove(const std::string& path) override {
    std::error_code error;
    std::filesystem::remove_all(path, error);
    if (error) fail(path, "remove", error);
  }

  void remove_if_empty(const std::string& folder) override {
    if (rmdir(folder.c_str()) != 0 && errno != ENOTEMPTY && errno != ENOENT && errno != ENOTDIR) {
      fail(folder, "remove");
    }
  }

  void sync(const std::string& path) override { open_file(path, O_RDONLY)->sync(); }

 private:
  static std::unique_ptr<LocalFile> open_file(const std::string& path, int flags) {
    return std::make_unique<LocalFile>(path, ::open(path.c_str(), flags | O_CLOEXEC, 0666));
  }
};

}  // namespace

std::shared_ptr<FileSystem> make_local_file_system() { return std::make_shared<LocalFileSystem>(); }

}  // namespace jaldi
