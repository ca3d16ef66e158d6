#include "tools/cli/child_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace jaldi {
namespace {

pid_t spawn(std::vector<std::string>& words, const std::array<const Stream*, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const Stream* stream : streams) {
    posix_spawn_file_actions_adddup2(&actions, stream->descriptor(), target++);
  }
  // It must not inherit how Interrupts blocks and ignores signals.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) throw system_failure(words.front(), "run");
  return child;
}

}  // namespace

int run_child(std::vector<std::string> words, const std::array<const Stream*, 3>& streams,
              Interrupts& interrupts) {
  const pid_t child = spawn(words, streams);
  int status = 0;
  if (interrupts.wait_in([&] { return waitpid(child, &status, 0); }) < 0 && errno == EINTR) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
  }
  interrupts.check();
  return WIFEXITED(status) ? WEXITSTATUS(status) : exit_status_of(WTERMSIG(status));
}

}  // namespace jaldi
