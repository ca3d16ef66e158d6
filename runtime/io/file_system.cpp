#include "runtime/io/file_system.h"

#include <filesystem>

#include "runtime/error.h"
#include "runtime/io/paths.h"

namespace jaldi {
namespace {

// Stops a symbolic link that leads back to its own folder.
constexpr int kMaxFolderDepth = 32;

void collect_data_files(FileSystem& files, const FileStatus& entry, int depth, std::vector<FileStatus>& out) {
  if (!entry.is_directory) return out.push_back(entry);
  if (depth > kMaxFolderDepth)
    throw Error(ErrorCode::kLimit, entry.path + ": folders are nested more than 32 deep");
  for (const FileStatus& child : files.list(entry.path)) {
    if (!is_hidden(child.path)) collect_data_files(files, child, depth + 1, out);
  }
}

}  // namespace

std::vector<FileStatus> FileSystem::list_visible_files(const FileStatus& folder) {
  std::vector<FileStatus> found;
  collect_data_files(*this, folder, 0, found);
  return found;
}

std::string FileSystem::real_path(const std::string& path) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, failure);
  return failure ? path : real.string();
}

std::string read_whole_file(FileSystem& files, const std::string& path) {
  const auto file = files.open(path);
  std::string content(file->size(), '\0');
  file->read_at(0, content.size(), content.data());
  return content;
}

std::vector<FileStatus> list_data_files(FileSystem& files, const std::string& path) {
  const auto root = files.status(path);
  if (!root) throw Error(ErrorCode::kFile, path + ": no such file or folder");
  return root->is_directory ? files.list_visible_files(*root) : std::vector{*root};
}

}  // namespace jaldi
