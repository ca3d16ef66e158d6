#include "runtime/commit/file_changes.h"

#include <algorithm>

#include "runtime/error.h"
#include "runtime/io/paths.h"

namespace jaldi {
namespace {

constexpr std::size_t kCopyBytes = 4 << 20;

void copy_bytes(FileSystem& files, const std::string& from, const std::string& to) {
  const auto source = files.open(from);
  const auto copy = files.create(to);
  std::string buffer;
  for (std::uint64_t done = 0; done < source->size(); done += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(kCopyBytes, source->size() - done));
    source->read_at(done, buffer.size(), buffer.data());
    copy->write(buffer);
  }
  copy->close();
}

/// Hadoop keeps one beside each local file, and refuses a new file that does not match the old one's.
std::string checksum_name(std::string_view name) { return "." + std::string(name) + ".crc"; }

std::string free_name(const std::string& name, const std::set<std::string>& taken) {
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  std::string candidate = name;
  for (std::uint64_t copy = 1; taken.contains(candidate) || taken.contains(checksum_name(candidate));
       ++copy) {
    candidate = name.substr(0, dot) + "_copy_" + std::to_string(copy) + name.substr(dot);
  }
  return candidate;
}

/// Whether the set has `path` or a folder above it.
bool covers(const std::set<std::string>& paths, std::string_view path) {
  for (; !path.empty(); path = parent_location(path)) {
    if (paths.contains(std::string(path))) return true;
  }
  return false;
}

}  // namespace

std::string FileChanges::staging_path(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  return name_in_staging(folder);
}

void FileChanges::make_folder(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  folders_.try_emplace(folder);
}

void FileChanges::clear_folder(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  folders_[folder].cleared = true;
}

void FileChanges::remove(const std::string& path) {
  const std::lock_guard lock(mutex_);
  removals_.insert(path);
}

void FileChanges::move(const std::string& from, const std::string& to) {
  make_folder(std::string(parent_location(to)));
  const std::lock_guard lock(mutex_);
  moves_.push_back({from, to});
}

void FileChanges::add_file(const std::string& source, const std::string& folder, std::string name) {
  std::unique_lock lock(mutex_);
  if (!is_staged_for(source, folder)) {
    const std::string staging(parent_location(name_in_staging(folder)));
    if (is_within(source, folder) ||
        !files_.renames_atomically(std::string(parent_location(source)), staging)) {
      removals_.insert(source);
      lock.unlock();
      return add_copy(source, folder, std::move(name));
    }
  }
  folders_[folder].additions.push_back({source, std::move(name)});
}

void FileChanges::add_copy(const std::string& source, const std::string& folder, std::string name) {
  const std::string copy = staging_path(folder);
  copy_bytes(files_, source, copy);
  add_file(copy, folder, std::move(name));
}

void FileChanges::apply() {
  Journal::Steps steps;
  for (const std::string& path : removals_) {
    if (!covers(removals_, parent_location(path)) && files_.status(path)) set_aside(path, steps);
  }
  std::set<std::string> missing;
  for (const auto& [path, folder] : folders_) {
    std::set<std::string> taken;
    const bool exists = !note_missing_folders(path, missing);
    if (exists && folder.cleared) {
      taken = set_aside_contents(path, steps);
    } else if (exists && !folder.additions.empty()) {
      for (const FileStatus& entry : files_.list(path)) taken.emplace(file_name(entry.path));
    }
    plan_additions(path, folder, std::move(taken), steps);
  }
  // New files that replace old ones must be on the disk before those are deleted.
  if (!steps.set_aside.empty()) {
    for (const Journal::Move& addition : steps.publish) files_.sync(addition.from);
  }
  for (const Journal::Move& move : moves_) {
    if (!covers(removals_, move.to) && files_.status(move.to)) {
      throw Error(ErrorCode::kFile, "cannot move '" + move.from + "' to '" + move.to + "', which exists");
    }
    steps.publish.push_back(move);
  }
  steps.new_folders.assign(missing.begin(), missing.end());
  journal_.carry_out(std::move(steps));
}

std::string FileChanges::name_in_staging(std::string_view folder) {
  auto staging = staging_folders_.end();
  for (std::string_view above = folder; !above.empty() && staging == staging_folders_.end();
       above = parent_location(above)) {
    staging = staging_folders_.find(above);
  }
  if (staging == staging_folders_.end()) {
    std::set<std::string> missing;
    note_missing_folders(folder, missing);
    const std::string parent(folder);
    staging = staging_folders_
                  .emplace(parent,
                           journal_.make_staging_folder(parent, std::vector(missing.begin(), missing.end())))
                  .first;
  }
  return child_location(staging->second, std::to_string(staged_names_++));
}

bool FileChanges::is_staged_for(std::string_view path, std::string_view folder) const {
  const auto staging = staging_folders_.find(parent_location(parent_location(path)));
  return staging != staging_folders_.end() && staging->second == parent_location(path) &&
         is_within(folder, staging->first);
}

/// Returns whether `folder` itself is missing.
bool FileChanges::note_missing_folders(std::string_view folder, std::set<std::string>& missing) {
  const std::string path(folder);
  if (path.empty()) return false;
  if (missing.contains(path)) return true;
  if (const auto existing = files_.status(path)) {
    if (existing->is_directory) return false;
    throw Error(ErrorCode::kFile, "cannot write into '" + path + "': it is not a folder");
  }
  note_missing_folders(parent_location(folder), missing);
  missing.insert(path);
  return true;
}

void FileChanges::set_aside(const std::string& path, Journal::Steps& steps) {
  steps.set_aside.push_back({path, name_in_staging(parent_location(path))});
}

/// Returns the names that stay.
std::set<std::string> FileChanges::set_aside_contents(const std::string& folder, Journal::Steps& steps) {
  std::set<std::string> staying;
  for (const FileStatus& entry : files_.list(folder)) {
    const std::string_view name = file_name(entry.path);
    if (is_hidden(name) && !(name.ends_with(".crc") && !is_hidden(name.substr(1)))) {
      staying.emplace(name);
    } else if (!removals_.contains(entry.path)) {
      set_aside(entry.path, steps);
    }
  }
  return staying;
}

void FileChanges::plan_additions(const std::string& path, const Folder& folder, std::set<std::string> taken,
                                 Journal::Steps& steps) {
  for (const auto& [source, name] : folder.additions) {
    steps.publish.push_back({source, child_location(path, *taken.insert(free_name(name, taken)).first)});
  }
}

}  // namespace jaldi
