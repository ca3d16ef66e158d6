#include "runtime/io/confined_file_system.h"

#include <algorithm>

#include "runtime/error.h"
#include "runtime/io/paths.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

bool lies_in_any(std::string_view path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) { return is_within(path, folder); });
}

bool holds_any(std::string_view folder, const std::vector<std::string>& paths) {
  return std::ranges::any_of(paths, [&](const std::string& path) { return is_within(path, folder); });
}

Error private_path(const std::string& path) {
  return {ErrorCode::kFile, path + ": the server keeps that from its clients"};
}

}  // namespace

ConfinedFileSystem::ConfinedFileSystem(std::shared_ptr<FileSystem> inner, Bounds bounds)
    : ForwardingFileSystem(std::move(inner)), bounds_(std::move(bounds)) {
  for (std::string& root : bounds_.roots) root = real_path(root);
  // Both a link and what it leads to.
  for (const std::string& path : std::vector(bounds_.private_paths)) {
    bounds_.private_paths.push_back(real_path(path));
    bounds_.private_paths.push_back(
        child_location(real_path(std::string(parent_location(path))), file_name(path)));
  }
}

void ConfinedFileSystem::add_root(const std::string& folder) { bounds_.roots.push_back(real_path(folder)); }

const std::string& ConfinedFileSystem::checked(const std::string& path) {
  // After a name that is missing now, or a link, ".." may not lead where it seems to.
  const bool is_plain =
      (path + "/").find("/../") == std::string::npos && path.find('\0') == std::string::npos;
  const std::string real = real_path(path);
  if (!is_plain || !lies_in_any(real, bounds_.roots)) {
    throw Error(ErrorCode::kFile, path + ": it is outside the warehouse and the server's other roots", {},
                "its operator can add a folder to " + std::string(settings::kServerRoots.name));
  }
  const auto is_in_path = [&](const std::string& name) { return real.find("/" + name) != std::string::npos; };
  if (lies_in_any(real, bounds_.private_paths) || std::ranges::any_of(bounds_.private_names, is_in_path))
    throw private_path(path);
  return path;
}

const std::string& ConfinedFileSystem::checked_to_move(const std::string& path) {
  if (holds_any(real_path(checked(path)), bounds_.private_paths)) throw private_path(path);
  return path;
}

std::unique_ptr<InputFile> ConfinedFileSystem::open(const std::string& path) {
  return inner_->open(checked(path));
}

std::unique_ptr<OutputFile> ConfinedFileSystem::create(const std::string& path) {
  return inner_->create(checked(path));
}

/// That the folders above a root exist is no secret.
std::optional<FileStatus> ConfinedFileSystem::status(const std::string& path) {
  return inner_->status(holds_any(path, bounds_.roots) ? path : checked(path));
}

std::vector<FileStatus> ConfinedFileSystem::list(const std::string& directory) {
  return inner_->list(checked(directory));
}

std::vector<FileStatus> ConfinedFileSystem::list_visible_files(const FileStatus& folder) {
  checked(folder.path);
  return inner_->list_visible_files(folder);
}

void ConfinedFileSystem::make_directories(const std::string& path) {
  inner_->make_directories(checked(path));
}

bool ConfinedFileSystem::rename_if_absent(const std::string& from, const std::string& to) {
  return inner_->rename_if_absent(checked_to_move(from), checked_to_move(to));
}

void ConfinedFileSystem::remove(const std::string& path) { inner_->remove(checked_to_move(path)); }

void ConfinedFileSystem::remove_if_empty(const std::string& folder) {
  inner_->remove_if_empty(checked_to_move(folder));
}

}  // namespace jaldi
