#include "runtime/io/memory_files.h"

#include "runtime/error.h"

namespace jaldi {
namespace {

class MemoryInput final : public InputFile {
 public:
  MemoryInput(std::string bytes, std::string path) : bytes_(std::move(bytes)), path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const override { return path_; }
  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  void read_at(std::uint64_t offset, std::size_t bytes, void* out) const override {
    if (offset > size() || bytes > size() - offset) throw Error(ErrorCode::kData, path_ + " is truncated");
    bytes_.copy(static_cast<char*>(out), bytes, offset);
  }

 private:
  std::string bytes_;
  std::string path_;
};

class MemoryOutput final : public OutputFile {
 public:
  explicit MemoryOutput(std::string& bytes) : bytes_(bytes) {}
  void write(std::string_view bytes) override { bytes_ += bytes; }
  void close() override {}

 private:
  std::string& bytes_;
};

}  // namespace

std::unique_ptr<InputFile> memory_file(std::string bytes, std::string path) {
  return std::make_unique<MemoryInput>(std::move(bytes), std::move(path));
}

std::unique_ptr<OutputFile> memory_output(std::string& bytes) {
  return std::make_unique<MemoryOutput>(bytes);
}

}  // namespace jaldi
