#include "tools/cli/child_process.h"

#include <sys/wait.h>

#include <csignal>

namespace jaldi {
int run_child(std::vector<std::string> words, const std::array<const Stream*, 3>& streams,
              Interrupts& interrupts) {
  const pid_t child = spawn_process(
      {std::move(words)}, {streams[0]->descriptor(), streams[1]->descriptor(), streams[2]->descriptor()});
  int status = 0;
  if (interrupts.wait_in([&] { return waitpid(child, &status, 0); }) < 0 && errno == EINTR) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
  }
  interrupts.check();
  return WIFEXITED(status) ? WEXITSTATUS(status) : exit_status_of(WTERMSIG(status));
}

}  // namespace jaldi
