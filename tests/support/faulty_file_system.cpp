#include "tests/support/faulty_file_system.h"

#include "runtime/error.h"

namespace jaldi::testing {

class FaultyFileSystem::Input final : public InputFile {
 public:
  Input(FaultyFileSystem& system, const std::string& path)
      : system_(system), file_(system.step("open", path).open(path)) {}

  [[nodiscard]] const std::string& path() const override { return file_->path(); }
  [[nodiscard]] std::uint64_t size() const override { return file_->size(); }
  void read_at(std::uint64_t offset, std::size_t bytes, void* out) const override {
    system_.step("read", path());
    file_->read_at(offset, bytes, out);
  }

 private:
  FaultyFileSystem& system_;
  std::unique_ptr<InputFile> file_;
};

class FaultyFileSystem::Output final : public OutputFile {
 public:
  Output(FaultyFileSystem& system, const std::string& path)
      : system_(system), path_(path), file_(system.step("create", path).create(path)) {
    system.most_open = std::max<int>(system.most_open, ++system.open_);
  }
  ~Output() override { --system_.open_; }

  void write(std::string_view bytes) override {
    system_.step("write", path_);
    file_->write(bytes);
  }
  void close() override {
    system_.step("close", path_);
    file_->close();
  }

 private:
  FaultyFileSystem& system_;
  std::string path_;
  std::unique_ptr<OutputFile> file_;
};

class FaultyFileSystem::Scratch final : public ScratchFile {
 public:
  Scratch(FaultyFileSystem& system, const std::string& folder)
      : system_(system), file_(system.step().create_scratch(folder)) {
    ++system.open_scratch_files;
  }
  ~Scratch() override {
    --system_.open_scratch_files;
    system_.scratch_bytes -= written_;
  }

  [[nodiscard]] const std::string& path() const override { return file_->path(); }
  [[nodiscard]] std::uint64_t size() const override { return file_->size(); }

  void write_at(std::uint64_t offset, std::string_view bytes) override {
    system_.step("spill", path());
    file_->write_at(offset, bytes);
    written_ += bytes.size();
    system_.scratch_bytes += bytes.size();
  }

  void read_at(std::uint64_t offset, std::size_t bytes, void* out) const override {
    file_->read_at(offset, bytes, out);
    const auto& hook = system_.after_scratch_read;
    if (!is_lost_ && hook && !hook({static_cast<char*>(out), bytes})) is_lost_ = true;
    if (is_lost_) throw Error(ErrorCode::kIo, "the scratch file is gone");
  }

 private:
  FaultyFileSystem& system_;
  std::unique_ptr<ScratchFile> file_;
  std::atomic<std::uint64_t> written_ = 0;
  mutable std::atomic<bool> is_lost_ = false;
};

std::unique_ptr<InputFile> FaultyFileSystem::open(const std::string& path) {
  return std::make_unique<Input>(*this, path);
}

std::unique_ptr<OutputFile> FaultyFileSystem::create(const std::string& path) {
  return std::make_unique<Output>(*this, path);
}

std::unique_ptr<ScratchFile> FaultyFileSystem::create_scratch(const std::string& path) {
  return std::make_unique<Scratch>(*this, path);
}

bool FaultyFileSystem::rename_if_absent(const std::string& from, const std::string& to) {
  return step("rename", to).rename_if_absent(from, to);
}

FileSystem& FaultyFileSystem::step() {
  if (steps++ == failing_step) throw Error(ErrorCode::kIo, "the disk hiccuped");
  return *local_;
}

FileSystem& FaultyFileSystem::step(std::string_view action, const std::string& path) {
  if (before) before(action, path);
  return step();
}

}  // namespace jaldi::testing
