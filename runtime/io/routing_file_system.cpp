#include "runtime/io/routing_file_system.h"

#include <filesystem>
#include <map>
#include <mutex>

#include "runtime/io/file_copy.h"
#include "runtime/io/paths.h"
#include "runtime/io/s3_connection.h"
#include "runtime/io/s3_module.h"
#include "runtime/io/uri.h"

namespace jaldi {
namespace {

class RoutingFileSystem final : public FileSystem {
 public:
  RoutingFileSystem(const Settings& settings, std::shared_ptr<FileSystem> local)
      : settings_(settings), local_(std::move(local)) {}

  std::unique_ptr<InputFile> open(const std::string& path) override { return call(&FileSystem::open, path); }
  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return call(&FileSystem::create, path);
  }
  std::unique_ptr<ScratchFile> create_scratch(const std::string& directory) override {
    return call(&FileSystem::create_scratch, directory);
  }

  std::optional<FileStatus> status(const std::string& path) override {
    std::optional<FileStatus> found = call(&FileSystem::status, path);
    if (found) found->path = path;
    return found;
  }

  std::vector<FileStatus> list(const std::string& directory) override {
    const Place place = route(directory);
    return renamed(place.files.list(place.path), place.path, directory);
  }

  std::vector<FileStatus> list_visible_files(const FileStatus& folder) override {
    const Place place = route(folder.path);
    return renamed(place.files.list_visible_files({place.path, true}), place.path, folder.path);
  }

  std::string real_path(const std::string& path) override {
    // A table whose prefix is not mapped today lies in no folder that can be reached.
    return is_reachable(path, settings_) ? resolved(physical_location(path, settings_)) : path;
  }

  void make_directories(const std::string& path) override { call(&FileSystem::make_directories, path); }

  bool rename_if_absent(const std::string& from, const std::string& to) override {
    const Place source = route(from), target = route(to);
    if (&source.files == &target.files) return source.files.rename_if_absent(source.path, target.path);
    return rename_by_copying(*this, from, to, [&](const FileStatus& file, const std::string& copy) {
      copy_file_bytes(*this, file.path, copy);
    });
  }

  bool renames_atomically(const std::string& from_folder, const std::string& to_folder) override {
    const Place source = route(from_folder), target = route(to_folder);
    return &source.files == &target.files && source.files.renames_atomically(source.path, target.path);
  }

  void remove(const std::string& path) override { call(&FileSystem::remove, path); }
  void remove_if_empty(const std::string& folder) override { call(&FileSystem::remove_if_empty, folder); }
  void sync(const std::string& path) override { call(&FileSystem::sync, path); }

 private:
  struct Place {
    FileSystem& files;
    std::string path;
  };

  Place route(const std::string& location) {
    std::string path = physical_location(location, settings_);
    const std::optional<Uri> uri = Uri::parse(path);
    if (!uri) return {*local_, std::move(path)};
    const S3Connection connection = S3Connection::for_bucket(uri->authority, settings_);
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<FileSystem>& store = stores_[connection];
    if (!store) store = connect_to_s3(connection);
    return {*store, std::move(path)};
  }

  template <typename Result>
  Result call(Result (FileSystem::*method)(const std::string&), const std::string& location) {
    const Place place = route(location);
    return (place.files.*method)(place.path);
  }

  std::string resolved(const std::string& place) {
    return Uri::parse(place) ? place : local_->real_path(std::filesystem::absolute(place));
  }

  static std::vector<FileStatus> renamed(std::vector<FileStatus> entries, const std::string& place,
                                         const std::string& location) {
    if (place == location) return entries;
    for (FileStatus& entry : entries) {
      entry.path =
          child_location(location, entry.path.substr(entry.path.find_first_not_of('/', place.size())));
    }
    return entries;
  }

  const Settings& settings_;
  std::shared_ptr<FileSystem> local_;
  std::mutex mutex_;
  std::map<S3Connection, std::shared_ptr<FileSystem>> stores_;
};

}  // namespace

std::shared_ptr<FileSystem> make_routing_file_system(const Settings& settings,
                                                     std::shared_ptr<FileSystem> local) {
  return std::make_shared<RoutingFileSystem>(settings, std::move(local));
}

}  // namespace jaldi
