#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jaldi {

class WarmFile;

/// Thread-safe.
class InputFile {
 public:
  virtual ~InputFile() = default;
  [[nodiscard]] virtual const std::string& path() const = 0;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// Reads exactly `bytes`, or throws that the file is truncated.
  virtual void read_at(std::uint64_t offset, std::size_t bytes, void* out) const = 0;
  /// Text that no other content of any file has had or will have, or nothing if that cannot be promised.
  [[nodiscard]] virtual std::string version() const { return {}; }
  /// Null unless what is made from this file is to be kept for later runs.
  [[nodiscard]] virtual const WarmFile* warm() const { return nullptr; }
};

/// Unbuffered, and not thread-safe.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void write(std::string_view bytes) = 0;
  /// The file is whole only once this has returned.
  virtual void close() = 0;
};

/// A nameless file. Thread-safe.
class ScratchFile : public InputFile {
 public:
  virtual void write_at(std::uint64_t offset, std::string_view bytes) = 0;
};

struct FileStatus {
  std::string path;
  bool is_directory = false;
  std::uint64_t size = 0;
  std::int64_t modified_nanos = 0;
};

/// Every file that jaldi touches is behind this, so that a test can make any step fail.
/// Thread-safe. Failures throw kFile or kIo, with the path and the cause.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual std::unique_ptr<InputFile> open(const std::string& path) = 0;
  /// Replaces a file of that name.
  virtual std::unique_ptr<OutputFile> create(const std::string& path) = 0;
  virtual std::unique_ptr<ScratchFile> create_scratch(const std::string& directory) = 0;

  /// Empty if nothing is there.
  virtual std::optional<FileStatus> status(const std::string& path) = 0;
  /// A folder's entries, ordered by name.
  virtual std::vector<FileStatus> list(const std::string& directory) = 0;
  /// The files at any depth under a folder, but for the hidden ones. By default it lists folder by folder.
  virtual std::vector<FileStatus> list_visible_files(const FileStatus& folder);
  /// One spelling for all paths that lead to the same place. By default it follows symbolic links.
  virtual std::string real_path(const std::string& path);
  virtual void make_directories(const std::string& path) = 0;
  /// Returns false, and changes nothing, if `to` exists.
  [[nodiscard]] virtual bool rename_if_absent(const std::string& from, const std::string& to) = 0;
  /// Whether a rename from the one existing folder to the other is a single step. If not, it fails, or it
  /// copies and then deletes.
  virtual bool renames_atomically(const std::string& from_folder, const std::string& to_folder) = 0;
  /// Removes a file, or a folder with all that it holds. Nothing being there is no error.
  virtual void remove(const std::string& path) = 0;
  /// Never takes anything with it that another process puts there meanwhile.
  virtual void remove_if_empty(const std::string& folder) = 0;
  /// Returns once the file's bytes, or the folder's entries, would outlast a power cut.
  virtual void sync(const std::string& path) = 0;
};

std::shared_ptr<FileSystem> make_local_file_system();

std::string read_whole_file(FileSystem& files, const std::string& path);

/// The file at `path`, or the files at any depth under it, ordered by name. As in Hive, names that begin
/// with '_' or '.' are hidden. Throws kFile if nothing is there.
std::vector<FileStatus> list_data_files(FileSystem& files, const std::string& path);

}  // namespace jaldi
