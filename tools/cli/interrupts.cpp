#include "tools/cli/interrupts.h"

#include <pthread.h>

#include <csignal>
#include <cstdlib>

namespace jaldi {

CancelOnInterrupt::CancelOnInterrupt(Session& session) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::thread([this, &session, signals] {
    for (int signal = 0; sigwait(&signals, &signal) == 0 && !is_stopping_;) {
      if (is_idle_) std::_Exit(128 + signal);
      session.cancel();
    }
  });
}

CancelOnInterrupt::~CancelOnInterrupt() {
  is_stopping_ = true;
  pthread_kill(watcher_.native_handle(), SIGINT);
  watcher_.join();
}

}  // namespace jaldi
