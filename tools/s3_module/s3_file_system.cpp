#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/io/file_copy.h"
#include "runtime/io/paths.h"
#include "runtime/io/s3_connection.h"
#include "runtime/io/s3_module.h"

namespace jaldi {
namespace {

constexpr std::string_view kScheme = "s3a://";
/// S3 refuses to copy more in one request.
constexpr std::uint64_t kLargestCopy = std::uint64_t{5} << 30;
constexpr int kRequestAttempts = 3;
constexpr double kConnectSeconds = 10;
constexpr double kStallSeconds = 120;

void check(const arrow::Status& status, const std::string& path, std::string_view action) {
  if (status.ok()) return;
  const auto says = [&](std::string_view word) { return status.message().find(word) != std::string::npos; };
  const bool may_pass = says("NETWORK") || says("SLOW_DOWN") || says("TIMEOUT") || says("INTERNAL_FAILURE") ||
                        says("SERVICE_UNAVAILABLE");
  throw Error(may_pass ? ErrorCode::kIo : ErrorCode::kFile,
              path + ": cannot " + std::string(action) + ": " + status.message());
}

template <typename T>
T checked(arrow::Result<T> result, const std::string& path, std::string_view action) {
  check(result.status(), path, action);
  return std::move(result).ValueUnsafe();
}

std::string key_of(const std::string& path) { return path.substr(kScheme.size()); }

FileStatus status_of(const arrow::fs::FileInfo& info) {
  return {std::string(kScheme) + info.path(), info.IsDirectory(),
          static_cast<std::uint64_t>(std::max<std::int64_t>(info.size(), 0)),
          std::max<std::int64_t>(info.mtime().time_since_epoch().count(), 0)};
}

/// The environment and the packages keep a list beside the folder of their libraries.
std::string trusted_authorities() {
  if (const char* named = std::getenv("SSL_CERT_FILE")) return named;  // NOLINT(concurrency-mt-unsafe)
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&arrow::fs::IsS3Initialized), &library);
  const std::string path = library.dli_fname;
  return path.substr(0, path.rfind('/')) + "/../ssl/cacert.pem";
}

arrow::fs::S3Options options_of(const S3Connection& connection) {
  arrow::fs::S3Options options;
  switch (connection.credentials) {
    case S3Connection::Credentials::kNone: options.ConfigureAnonymousCredentials(); break;
    case S3Connection::Credentials::kInstance: options.ConfigureDefaultCredentials(); break;
    case S3Connection::Credentials::kKeys:
      options.ConfigureAccessKey(connection.access_key, connection.secret_key, connection.session_token);
  }
  options.endpoint_override = connection.endpoint;
  options.region = connection.region;
  options.scheme = connection.uses_tls ? "https" : "http";
  options.tls_ca_file_path = trusted_authorities();
  options.force_virtual_addressing = connection.names_bucket_in_host;
  options.connect_timeout = kConnectSeconds;
  options.request_timeout = kStallSeconds;
  options.retry_strategy = arrow::fs::S3RetryStrategy::GetAwsStandardRetryStrategy(kRequestAttempts);
  // A small file is then one request, and a large one holds one part in memory however slow the network is.
  options.allow_delayed_open = true;
  options.background_writes = false;
  options.check_directory_existence_before_creation = true;
  return options;
}

class S3InputFile final : public InputFile {
 public:
  S3InputFile(std::string path, std::shared_ptr<arrow::io::RandomAccessFile> file)
      : path_(std::move(path)), file_(std::move(file)), size_(checked(file_->GetSize(), path_, "open")) {}

  [[nodiscard]] const std::string& path() const override { return path_; }
  [[nodiscard]] std::uint64_t size() const override { return size_; }

  void read_at(std::uint64_t offset, std::size_t bytes, void* out) const override {
    const auto wanted = static_cast<std::int64_t>(bytes);
    if (bytes == 0) return;
    if (offset >= size_ ||
        checked(file_->ReadAt(static_cast<std::int64_t>(offset), wanted, out), path_, "read") != wanted) {
      throw Error(ErrorCode::kData,
                  path_ + ": the file is truncated: it ends before byte " + std::to_string(offset + bytes));
    }
  }

 private:
  std::string path_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::uint64_t size_;
};

/// Nothing can be seen of it until it is closed.
class S3OutputFile final : public OutputFile {
 public:
  S3OutputFile(std::string path, std::shared_ptr<arrow::io::OutputStream> stream)
      : path_(std::move(path)), stream_(std::move(stream)) {}
  S3OutputFile(const S3OutputFile&) = delete;
  // Left to itself, the stream would publish what it has so far.
  ~S3OutputFile() override { static_cast<void>(stream_->Abort()); }

  void write(std::string_view bytes) override {
    check(stream_->Write(bytes.data(), static_cast<std::int64_t>(bytes.size())), path_, "write");
  }
  void close() override { check(stream_->Close(), path_, "write"); }

 private:
  std::string path_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
};

class S3Files final : public FileSystem {
 public:
  explicit S3Files(const S3Connection& connection)
      : s3_(checked(arrow::fs::S3FileSystem::Make(options_of(connection)), "S3", "connect")) {}

  std::unique_ptr<InputFile> open(const std::string& path) override {
    return std::make_unique<S3InputFile>(path, checked(s3_->OpenInputFile(key_of(path)), path, "open"));
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return std::make_unique<S3OutputFile>(path, checked(s3_->OpenOutputStream(key_of(path)), path, "write"));
  }

  std::unique_ptr<ScratchFile> create_scratch(const std::string& directory) override {
    throw Error(ErrorCode::kUnsupported, directory + ": a scratch folder must be local");
  }

  std::optional<FileStatus> status(const std::string& path) override {
    const arrow::fs::FileInfo info = checked(s3_->GetFileInfo(key_of(path)), path, "read");
    return info.type() == arrow::fs::FileType::NotFound ? std::nullopt : std::optional(status_of(info));
  }

  std::vector<FileStatus> list(const std::string& directory) override { return entries(directory, false); }

  std::vector<FileStatus> list_visible_files(const FileStatus& folder) override {
    std::vector<FileStatus> found = entries(folder.path, true);
    std::erase_if(found, [&](const FileStatus& entry) {
      return entry.is_directory || entry.path.find("/_", folder.path.size()) != std::string::npos ||
             entry.path.find("/.", folder.path.size()) != std::string::npos;
    });
    return found;
  }

  std::string real_path(const std::string& path) override { return path; }

  void make_directories(const std::string& path) override {
    check(s3_->CreateDir(key_of(path), true), path, "make the folder");
  }

  bool rename_if_absent(const std::string& from, const std::string& to) override {
    return rename_by_copying(*this, from, to, [&](const FileStatus& file, const std::string& copy) {
      if (file.size > kLargestCopy) return copy_file_bytes(*this, file.path, copy);
      check(s3_->CopyFile(key_of(file.path), key_of(copy)), file.path, "copy to " + copy);
    });
  }

  bool renames_atomically(const std::string& /*from_folder*/, const std::string& /*to_folder*/) override {
    return false;
  }

  void remove(const std::string& path) override {
    const std::optional<FileStatus> entry = status(path);
    if (!entry) return;
    // A bucket stays, as the root of a disk does.
    check(!entry->is_directory            ? s3_->DeleteFile(key_of(path))
          : parent_location(path).empty() ? s3_->DeleteDirContents(key_of(path), true)
                                          : s3_->DeleteDir(key_of(path)),
          path, "remove");
  }

  // Arrow deletes a folder's marker only with all that is under it by then, so the marker stays.
  void remove_if_empty(const std::string& /*folder*/) override {}

  // A request that has been answered is durable.
  void sync(const std::string& /*path*/) override {}

 private:
  std::vector<FileStatus> entries(const std::string& directory, bool at_any_depth) {
    arrow::fs::FileSelector selector;
    selector.base_dir = key_of(directory);
    selector.recursive = at_any_depth;
    std::vector<FileStatus> found;
    for (const arrow::fs::FileInfo& info : checked(s3_->GetFileInfo(selector), directory, "list")) {
      // Older writers mark a folder with an empty object beside it.
      if (!info.path().ends_with("_$folder$")) found.push_back(status_of(info));
    }
    std::ranges::sort(found, {}, &FileStatus::path);
    return found;
  }

  std::shared_ptr<arrow::fs::S3FileSystem> s3_;
};

std::shared_ptr<FileSystem> make_s3_file_system(const S3Connection& connection) {
  check(arrow::fs::EnsureS3Initialized(), "S3", "start");
  auto files = std::make_shared<S3Files>(connection);
  // Amazon's library must be stopped at exit, before the statics that the first client has just made are
  // destroyed.
  [[maybe_unused]] static const int registered =
      std::atexit([] { static_cast<void>(arrow::fs::EnsureS3Finalized()); });
  return files;
}

}  // namespace
}  // namespace jaldi

void jaldi_connect_to_s3(const jaldi::S3Connection& connection, std::shared_ptr<jaldi::FileSystem>& store) {
  store = jaldi::make_s3_file_system(connection);
}
