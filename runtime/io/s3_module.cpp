#include "runtime/io/s3_module.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "runtime/error.h"

namespace jaldi {
namespace {

namespace fs = std::filesystem;

/// Of the program or library that holds this code, with links followed.
fs::path own_folder() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool is_program = object == nullptr || *object->l_name == 0;
  std::error_code ignored;
  // The link of a program that has been replaced since it started leads nowhere, but still names its folder.
  return (is_program ? fs::read_symlink("/proc/self/exe", ignored) : fs::canonical(object->l_name, ignored))
      .parent_path();
}

auto load_entry() {
  const fs::path beside = own_folder() / JALDI_S3_MODULE;
  const fs::path installed = (beside.parent_path() / JALDI_BIN_TO_LIB / JALDI_S3_MODULE).lexically_normal();
  std::error_code ignored;
  // It is never closed: what it has made may outlive any session.
  void* module = dlopen((fs::exists(beside, ignored) ? beside : installed).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "jaldi_connect_to_s3") : nullptr;
  if (entry == nullptr) {
    throw Error(ErrorCode::kFile,
                std::string("jaldi's module for S3 cannot be loaded: ") +
                    dlerror(),  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
                {}, "keep " JALDI_S3_MODULE " where it was built or installed");
  }
  return reinterpret_cast<decltype(&jaldi_connect_to_s3)>(entry);
}

}  // namespace

std::shared_ptr<FileSystem> connect_to_s3(const S3Connection& connection) {
  static const auto connect = load_entry();
  std::shared_ptr<FileSystem> store;
  connect(connection, store);
  return store;
}

}  // namespace jaldi
