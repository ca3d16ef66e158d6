#include "runtime/io/file_copy.h"

#include "runtime/error.h"
#include "runtime/io/paths.h"

namespace jaldi {
namespace {

// Each read of an object store is a request.
constexpr std::uint64_t kCopyBytes = 8 << 20;

}  // namespace

void copy_file_bytes(FileSystem& files, const std::string& from, const std::string& to) {
  const auto input = files.open(from);
  const auto output = files.create(to);
  std::string buffer;
  for (std::uint64_t offset = 0; offset < input->size(); offset += buffer.size()) {
    buffer.resize(std::min(kCopyBytes, input->size() - offset));
    input->read_at(offset, buffer.size(), buffer.data());
    output->write(buffer);
  }
  output->close();
}

void copy_tree(FileSystem& files, const FileStatus& from, const std::string& to,
               const FileCopier& copy_file) {
  if (is_within(files.real_path(to), files.real_path(from.path)))
    throw Error(ErrorCode::kFile, from.path + ": cannot copy it into itself");
  if (!from.is_directory) return copy_file(from, to);
  const std::vector<FileStatus> entries = files.list(from.path);
  files.make_directories(to);
  for (const FileStatus& entry : entries)
    copy_tree(files, entry, child_location(to, file_name(entry.path)), copy_file);
}

bool rename_by_copying(FileSystem& files, const std::string& from, const std::string& to,
                       const FileCopier& copy_file) {
  const std::optional<FileStatus> source = files.status(from);
  if (!source) throw Error(ErrorCode::kFile, from + ": cannot rename to " + to + ": no such file or folder");
  if (files.status(to)) return false;
  copy_tree(files, *source, to, copy_file);
  files.remove(from);
  return true;
}

}  // namespace jaldi
