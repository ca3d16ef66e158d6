#pragma once

#include "operators/functions/function_registry.h"
#include "runtime/io/file_system.h"

struct JaldiPlugin;

namespace jaldi {

/// A shared library that is behind jaldi/plugin.h, as its file was at one moment. It stays in the process for
/// good, so what has been bound to it goes on working whatever becomes of the file.
class Plugin {
 public:
  /// Throws kFile, or kInvalid for a file that is no sound plug-in of this version.
  Plugin(FileSystem& files, const std::string& location);

  /// Its functions and formats take the place of any added ones with their names.
  void add_to(FunctionRegistry& registry) const;

  /// Going by its name, such as x.so or x.so.2.
  static bool is_library(std::string_view location);

 private:
  const JaldiPlugin* definition_;
};

}  // namespace jaldi
