#include "runtime/io/warm_files.h"

#include "runtime/io/forwarding_file_system.h"

namespace jaldi {
namespace {

/// A smaller file is read in less time than its version.
constexpr std::uint64_t kLeastWarmBytes = 64 << 10;

class WarmInputFile final : public InputFile {
 public:
  WarmInputFile(std::unique_ptr<InputFile> file, std::string version, WarmCache& cache)
      : file_(std::move(file)), version_(std::move(version)), warm_(cache, WarmKey::of(version_)) {}

  [[nodiscard]] const std::string& path() const override { return file_->path(); }
  [[nodiscard]] std::uint64_t size() const override { return file_->size(); }
  void read_at(std::uint64_t offset, std::size_t bytes, void* out) const override {
    file_->read_at(offset, bytes, out);
  }
  [[nodiscard]] std::string version() const override { return version_; }
  [[nodiscard]] const WarmFile* warm() const override { return &warm_; }

 private:
  std::unique_ptr<InputFile> file_;
  std::string version_;
  WarmFile warm_;
};

class WarmFileSystem final : public ForwardingFileSystem {
 public:
  WarmFileSystem(std::shared_ptr<FileSystem> files, std::function<WarmCache*()> cache)
      : ForwardingFileSystem(std::move(files)), cache_(std::move(cache)) {}

  std::unique_ptr<InputFile> open(const std::string& path) override {
    std::unique_ptr<InputFile> file = inner_->open(path);
    WarmCache* cache = file->size() >= kLeastWarmBytes ? cache_() : nullptr;
    std::string version = cache ? file->version() : "";
    if (version.empty()) return file;
    return std::make_unique<WarmInputFile>(std::move(file), std::move(version), *cache);
  }

 private:
  std::function<WarmCache*()> cache_;
};

}  // namespace

std::shared_ptr<FileSystem> with_warm_files(std::shared_ptr<FileSystem> files,
                                            std::function<WarmCache*()> cache) {
  return std::make_shared<WarmFileSystem>(std::move(files), std::move(cache));
}

}  // namespace jaldi
