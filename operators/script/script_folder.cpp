#include "operators/script/script_folder.h"

#include <sys/stat.h>

#include "runtime/io/file_copy.h"
#include "runtime/io/paths.h"
#include "runtime/text.h"

namespace jaldi {

bool ScriptFolder::fill_further() {
  if (unpacker_) {
    go_on_unpacking();
  } else if (!files_.empty()) {
    copy(files_.back());
    files_.pop_back();
  } else if (!archives_.empty()) {
    start_unpacking(archives_.back());
  } else {
    return false;
  }
  return true;
}

std::string ScriptFolder::place_for(const std::string& location) {
  if (!folder_) folder_.emplace(scratch_directory(resources_.settings));
  std::string place = child_location(folder_->path(), file_name(location));
  if (!resources_.files->status(place)) return place;
  throw Error(ErrorCode::kInvalid, "two added files are named '" + std::string(file_name(location)) + "'", {},
              "take one away with DELETE FILE");
}

void ScriptFolder::copy(const std::string& location) {
  FileSystem& files = *resources_.files;
  const std::optional<FileStatus> source = files.status(location);
  if (!source) throw Error(ErrorCode::kFile, location + ": no such file or folder");
  copy_tree(files, *source, place_for(location), [&](const FileStatus& from, const std::string& to) {
    copy_file_bytes(files, from.path, to);
    // As on YARN, any added file can be run.
    chmod(to.c_str(), S_IRWXU);
  });
}

void ScriptFolder::start_unpacking(const std::string& archive) {
  const std::string place = place_for(archive);
  const std::string packed = child_location(folder_->path(), ".archive");
  copy_file_bytes(*resources_.files, archive, packed);
  resources_.files->make_directories(place);
  const bool is_zip = archive.ends_with(".zip") || archive.ends_with(".jar");
  unpacker_.emplace(ProcessStart{{is_zip ? "unzip" : "tar", is_zip ? "-q" : "-xf", packed}}, place);
  unpacker_->end_input();
}

void ScriptFolder::go_on_unpacking() {
  unpacker_->exchange(kPatienceWithProgram);
  const std::optional<int> status = unpacker_->exit_status();
  if (!status) return;
  if (*status != 0)
    throw Error(ErrorCode::kFile,
                "cannot unpack '" + archives_.back() + "': " + std::string(trim(unpacker_->errors)));
  unpacker_.reset();
  archives_.pop_back();
}

}  // namespace jaldi
