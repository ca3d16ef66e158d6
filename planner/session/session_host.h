#pragma once

#include <atomic>

#include "operators/functions/function_registry.h"
#include "runtime/io/confined_file_system.h"
#include "runtime/io/private_folder.h"
#include "runtime/resources.h"

namespace jaldi {

/// What the sessions of a server's clients share, and what they are kept from. It outlives them.
struct SessionHost {
  /// `settings` are the operator's. Clients can neither read nor move `private_paths`.
  SessionHost(Settings settings, std::vector<std::string> private_paths);

  /// Holds those of the sessions.
  const PrivateFolder scratch;
  /// Its settings are where each session starts.
  const Resources resources;
  FunctionRegistry functions;
  ConfinedFileSystem::Bounds bounds;
  /// How many times any session has run RELOAD.
  std::atomic<std::uint64_t> reloads = 0;
};

}  // namespace jaldi
