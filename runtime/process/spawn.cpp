#include "runtime/process/spawn.h"

#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "runtime/environment.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

pid_t spawn_process(ProcessStart start, const std::array<int, 3>& streams) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : start.environment.value_or(environment_variables()))
    variables.push_back(name + "=" + value);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream, target++);
  // It must not inherit how this process blocks and ignores signals.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                            (start.has_own_group ? POSIX_SPAWN_SETPGROUP : 0));

  pid_t child = 0;
  const int failure = posix_spawnp(&child, start.words.front().c_str(), &actions, &attributes,
                                   pointers_to(start.words).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return child;
  throw Error(ErrorCode::kFile,
              start.words.front() + ": cannot run: " + std::generic_category().message(failure));
}

}  // namespace jaldi
