#include "operators/write/staging_area.h"

#include <random>

#include "operators/formats/bucket_file.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

std::string unique_suffix() {
  std::random_device entropy;
  return std::to_string(std::uint64_t{entropy()} << 32 | entropy());
}

bool is_hidden(const std::string& path) {
  const char first = path[path.rfind('/') + 1];
  return first == '.' || first == '_';
}

}  // namespace

StagingArea::StagingArea(FileSystem& files, std::string table_path, std::string file_suffix)
    : files_(files), table_path_(std::move(table_path)), file_suffix_(std::move(file_suffix)) {
  while (table_path_.size() > 1 && table_path_.ends_with('/')) table_path_.pop_back();
}

std::string StagingArea::path_of(const std::string& folder) const {
  return folder.empty() ? table_path_ : table_path_ + "/" + folder;
}

std::unique_ptr<OutputFile> StagingArea::create_file(const std::string& folder, std::uint32_t number) {
  const std::lock_guard lock(mutex_);
  const std::string path = next_staging_path();
  return files_.create(folders_[folder].emplace_back(path, number).path);
}

void StagingArea::add_folder(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  folders_.try_emplace(folder);
}

void StagingArea::discard_files(std::uint32_t number) {
  // The files themselves go with the staging folder, so that this cannot fail.
  for (auto& [folder, staged_files] : folders_) {
    std::erase_if(staged_files, [&](const StagedFile& file) { return file.number == number; });
  }
  std::erase_if(folders_, [](const auto& entry) { return entry.second.empty(); });
}

std::string StagingArea::next_staging_path() {
  if (staging_path_.empty()) {
    make_folder(table_path_);
    const std::string path = path_of(".jaldi-staging-" + unique_suffix());
    files_.make_directories(path);
    staging_path_ = path;
  }
  return staging_path_ + "/" + std::to_string(staged_names_++);
}

void StagingArea::make_folder(const std::string& path) {
  if (const auto existing = files_.status(path)) {
    if (!existing->is_directory)
      throw Error(ErrorCode::kFile, "cannot write into '" + path + "': it is not a folder");
    return;
  }
  const std::size_t slash = path.rfind('/');
  if (slash != std::string::npos && slash > 0) make_folder(path.substr(0, slash));
  made_folders_.push_back(path);
  files_.make_directories(path);
}

bool StagingArea::try_move(const std::string& from, const std::string& to) {
  if (!files_.rename_if_absent(from, to)) return false;
  moves_.push_back({from, to});
  return true;
}

void StagingArea::set_aside_contents(const std::string& folder_path) {
  for (const FileStatus& entry : files_.list(folder_path)) {
    if (is_hidden(entry.path)) continue;
    if (!try_move(entry.path, next_staging_path())) internal_error("a staging name is taken");
  }
}

void StagingArea::publish(const StagedFile& file, const std::string& folder_path) {
  const std::string path = folder_path + "/" + bucket_file_name(file.number);
  for (std::uint64_t copy = 0;
       !try_move(file.path, (copy == 0 ? path : path + "_copy_" + std::to_string(copy)) + file_suffix_);) {
    ++copy;
  }
}

void StagingArea::prepare_commit(bool overwrite) {
  make_folder(table_path_);
  for (const auto& [folder, staged_files] : folders_) {
    const std::string path = path_of(folder);
    make_folder(path);
    if (overwrite) set_aside_contents(path);
    for (const StagedFile& file : staged_files) publish(file, path);
  }
}

std::vector<std::string> StagingArea::commit() {
  std::vector<std::string> committed;
  for (const auto& [folder, staged_files] : folders_) committed.push_back(folder);
  // From here on there is no way back.
  moves_.clear();
  made_folders_.clear();
  try {
    if (!staging_path_.empty()) files_.remove(staging_path_);
  } catch (const Error&) {
    // The table is whole, and readers ignore what is left over. Failing now would invite a second insert.
  }
  return committed;
}

void StagingArea::abort() noexcept {
  try {
    for (; !moves_.empty(); moves_.pop_back()) {
      if (!files_.rename_if_absent(moves_.back().to, moves_.back().from)) return;
    }
    if (!staging_path_.empty()) files_.remove(staging_path_);
    for (; !made_folders_.empty(); made_folders_.pop_back()) {
      const std::string& path = made_folders_.back();
      // Another writer may have come to use the folder.
      if (files_.status(path) && files_.list(path).empty()) files_.remove(path);
    }
  } catch (const std::exception&) {
    // The staging folder stays, since it may hold the only copy of old files.
  }
}

}  // namespace jaldi
