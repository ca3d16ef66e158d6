#include "operators/write/staged_files.h"

#include "operators/formats/bucket_file.h"
#include "runtime/error.h"

namespace jaldi {

StagedFiles::StagedFiles(FileSystem& files, FileChanges* changes, std::string table_path,
                         std::string file_suffix)
    : files_(files),
      changes_(changes),
      table_path_(std::move(table_path)),
      file_suffix_(std::move(file_suffix)) {}

std::unique_ptr<OutputFile> StagedFiles::create_file(const std::string& folder, std::uint32_t number) {
  const std::string path = changes().staging_path(table_path_);
  {
    const std::lock_guard lock(mutex_);
    folders_[folder].emplace_back(path, number);
  }
  return files_.create(path);
}

void StagedFiles::discard_files(std::uint32_t number) {
  // The files themselves go with the staging folder, so that this cannot fail.
  for (auto& [folder, staged_files] : folders_) {
    std::erase_if(staged_files, [&](const StagedFile& file) { return file.number == number; });
  }
  std::erase_if(folders_, [](const auto& entry) { return entry.second.empty(); });
}

void StagedFiles::hand_over(bool overwrite,
                            const std::function<std::string(const std::string& folder)>& path_of) {
  changes().make_folder(table_path_);
  for (const auto& [folder, staged_files] : folders_) {
    const std::string path = path_of(folder);
    overwrite ? changes().clear_folder(path) : changes().make_folder(path);
    for (const StagedFile& file : staged_files) {
      changes().add_file(file.path, path, bucket_file_name(file.number) + file_suffix_);
    }
  }
}

FileChanges& StagedFiles::changes() {
  if (changes_ == nullptr) internal_error("a DAG that writes files was run without a commit for them");
  return *changes_;
}

}  // namespace jaldi
