#include "operators/plugins/plugin.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <system_error>

#include "operators/plugins/plugin_format.h"
#include "operators/plugins/plugin_functions.h"
#include "runtime/columns/hash.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

Error no_plugin(const std::string& cause) { return {ErrorCode::kInvalid, cause}; }

/// The loader keeps a library by its name and maps its file, so it would miss a new version, or crash on one
/// that is written over the old. Each version is therefore loaded from a copy in memory, whose descriptor
/// stays open to keep its name unique.
void* open_copy(const std::string& bytes) {
  const int descriptor = memfd_create("jaldi-plugin", MFD_CLOEXEC);
  if (descriptor < 0) throw no_plugin(std::generic_category().message(errno));
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  const bool is_copied = write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes);
  if (void* library = is_copied ? dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr) return library;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it for each thread.
  std::string cause = is_copied ? dlerror() : "there is no memory for it";
  close(descriptor);
  if (cause.starts_with(path + ": ")) cause.erase(0, path.size() + 2);
  throw no_plugin(cause);
}

/// Like the loader's own list, this is the process's.
void* library_of(const std::string& bytes) {
  static std::mutex mutex;
  static std::map<std::pair<std::size_t, std::uint64_t>, void*> libraries;
  const std::scoped_lock lock(mutex);
  void*& library = libraries[{bytes.size(), hash_bytes(bytes.data(), bytes.size())}];
  if (!library) library = open_copy(bytes);
  return library;
}

/// The loader would crash on a file that ends early, as one does while it is being copied.
void check_whole_library(const std::string& bytes) {
  Elf64_Ehdr header{};
  if (!bytes.starts_with(ELFMAG) || bytes.size() < sizeof header)
    throw no_plugin("it is not a shared library");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.e_ident[EI_CLASS] == ELFCLASS64 &&
      header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize > bytes.size()) {
    throw no_plugin("the file is cut short");
  }
}

const JaldiPlugin* definition_in(const std::string& bytes) {
  check_whole_library(bytes);
  const auto entry = reinterpret_cast<decltype(&jaldi_plugin)>(dlsym(library_of(bytes), "jaldi_plugin"));
  if (!entry) throw no_plugin("it does not define jaldi_plugin()");
  const JaldiPlugin* definition = entry();
  if (!definition) throw no_plugin("its jaldi_plugin() gave a null pointer");
  if (definition->version != JALDI_PLUGIN_VERSION) {
    throw Error(ErrorCode::kInvalid,
                "it was built for version " + std::to_string(definition->version) +
                    " of the interface, and this jaldi has version " + std::to_string(JALDI_PLUGIN_VERSION),
                {}, "build it again with this jaldi's jaldi/plugin.h");
  }
  return definition;
}

template <typename T>
std::span<const T> listed(const T* first, std::size_t count) {
  if (!first && count > 0) throw no_plugin("one of its lists is a null pointer");
  return {first, count};
}

}  // namespace

Plugin::Plugin(FileSystem& files, const std::string& location) {
  const std::string bytes = read_whole_file(files, location);
  try {
    definition_ = definition_in(bytes);
    FunctionRegistry trial;
    add_to(trial);
  } catch (const Error& error) {
    throw Error(ErrorCode::kInvalid, "cannot load the plug-in " + location + ": " + error.what(), {},
                error.hint());
  }
}

void Plugin::add_to(FunctionRegistry& registry) const {
  const JaldiPlugin& plugin = *definition_;
  std::map<std::string, std::vector<UserFunction>> functions;
  const auto add = [&](UserFunction function) {
    functions[to_lower(function.name)].push_back(std::move(function));
  };
  for (const JaldiFunction& function : listed(plugin.scalar_functions, plugin.scalar_function_count))
    add(plugin_function(function, FunctionKind::kScalar));
  for (const JaldiFunction& function : listed(plugin.table_functions, plugin.table_function_count))
    add(plugin_function(function, FunctionKind::kTable));
  for (const JaldiAggregate& aggregate : listed(plugin.aggregates, plugin.aggregate_count))
    add(plugin_function(aggregate));
  for (auto& [name, overloads] : functions) add_user_function(registry, std::move(overloads));
  for (const JaldiFormat& format : listed(plugin.formats, plugin.format_count)) {
    auto made = plugin_format(format);
    registry.add_format(format.name, std::move(made));
  }
}

bool Plugin::is_library(std::string_view location) {
  const std::string_view name = location.substr(location.rfind('/') + 1);
  const std::size_t end = name.find_last_not_of(".0123456789");
  return name.substr(0, end + 1).ends_with(".so");
}

}  // namespace jaldi
