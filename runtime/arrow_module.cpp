#include "runtime/arrow_module.h"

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

const ArrowModule& load(std::string_view needed_for) {
  const fs::path beside = own_folder() / JALDI_ARROW_MODULE;
  const fs::path installed =
      (beside.parent_path() / JALDI_BIN_TO_LIB / JALDI_ARROW_MODULE).lexically_normal();
  std::error_code ignored;
  // It is never closed: what it has made may outlive any session.
  void* module = dlopen((fs::exists(beside, ignored) ? beside : installed).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "jaldi_arrow_module") : nullptr;
  if (entry == nullptr) {
    throw Error(ErrorCode::kFile,
                std::string(needed_for) + " needs jaldi's Arrow module, which cannot be loaded: " +
                    dlerror(),  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
                {}, "keep " JALDI_ARROW_MODULE " where it was built or installed");
  }
  return *reinterpret_cast<decltype(&jaldi_arrow_module)>(entry)();
}

}  // namespace

const ArrowModule& arrow_module(std::string_view needed_for) {
  static const ArrowModule& module = load(needed_for);
  return module;
}

}  // namespace jaldi
