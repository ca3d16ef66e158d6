#include "tools/cli/interrupts.h"

#include <pthread.h>

#include <cerrno>
#include <csignal>

#include "runtime/error.h"

namespace jaldi {
namespace {

// Sent to a thread to end its system call. Nothing else uses it, and by default it is ignored.
constexpr int kWakeSignal = SIGURG;
constexpr timespec kRepeatInterval{.tv_nsec = 5'000'000};

sigset_t watched_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // nohup ignores it.
  return signals;
}

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};  // Without SA_RESTART.
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

Error cancelled() { return {ErrorCode::kCancelled, "cancelled"}; }

}  // namespace

Interrupts::Interrupts(StopWork stop_work) : stop_work_(std::move(stop_work)) {
  set_handler(SIGPIPE, SIG_IGN);
  set_handler(kWakeSignal, [](int) {});
  const sigset_t signals = watched_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::thread([this] { watch(); });
}

Interrupts::~Interrupts() {
  is_closing_ = true;
  pthread_kill(watcher_.native_handle(), SIGINT);
  watcher_.join();
}

void Interrupts::watch() {
  const sigset_t signals = watched_signals();
  for (auto signal_time = std::chrono::steady_clock::now();;) {
    const int signal = sigtimedwait(&signals, nullptr, pending_ != 0 ? &kRepeatInterval : nullptr);
    if (is_closing_) return;
    const std::scoped_lock stopping(stop_mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (pending_ == 0) signal_time = now;
    // A shell goes on after SIGINT, so that must not hide a signal that ends it.
    if (signal > 0 && (pending_ == 0 || pending_ == SIGINT)) pending_ = signal;
    if (pending_ == 0) continue;
    stop_work_(now - signal_time);
    const std::scoped_lock waking(waiters_mutex_);
    for (const pthread_t waiter : waiters_) pthread_kill(waiter, kWakeSignal);
  }
}

void Interrupts::check() const {
  if (pending_ != 0) throw cancelled();
}

void Interrupts::raise(int signal) {
  int none = 0;
  pending_.compare_exchange_strong(none, signal);
  throw cancelled();
}

void Interrupts::clear() {
  const std::scoped_lock lock(stop_mutex_);
  pending_ = 0;
}

ssize_t Interrupts::wait_in(const std::function<ssize_t()>& call) {
  std::unique_lock lock(waiters_mutex_);
  waiters_.push_back(pthread_self());
  lock.unlock();
  ssize_t result = call();
  while (result < 0 && errno == EINTR && pending_ == 0) result = call();
  const int cause = errno;
  lock.lock();
  std::erase(waiters_, pthread_self());
  errno = cause;
  return result;
}

}  // namespace jaldi
