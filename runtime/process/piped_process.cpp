#include "runtime/process/piped_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/error.h"

namespace jaldi {
namespace {

constexpr std::size_t kReadBytes = 64 << 10;
// Waking for each line of a program that does not buffer would cost both sides more than the lines do.
constexpr std::size_t kTrickleBytes = 4 << 10;
constexpr std::chrono::microseconds kPauseAfterTrickle{200};

[[noreturn]] void fail(const std::string& action) {
  throw Error(ErrorCode::kFile, "cannot " + action + ": " + std::generic_category().message(errno));
}

}  // namespace

PipedProcess::Pipe::Pipe(End own) {
  if (pipe2(ends_.data(), O_CLOEXEC) != 0) fail("make a pipe to a program");
  fcntl(ends_[own], F_SETFL, O_NONBLOCK);
}

PipedProcess::Pipe::~Pipe() {
  close(kRead);
  close(kWrite);
}

void PipedProcess::Pipe::close(End end) {
  if (ends_[end] >= 0) ::close(std::exchange(ends_[end], -1));
}

std::size_t PipedProcess::Pipe::read_into(std::string& text) {
  if (ends_[kRead] < 0) return 0;
  std::array<char, kReadBytes> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t count = read(ends_[kRead], bytes.data(), bytes.size());
  if (count < 0 && errno != EAGAIN) fail("read from a program");
  if (count == 0) close(kRead);
  if (count > 0) text.append(bytes.data(), count);
  return std::max<ssize_t>(count, 0);
}

PipedProcess::PipedProcess(ProcessStart start, const std::string& folder) {
  // The shell changes the folder, which posix_spawn cannot do everywhere, and runs a script without "#!".
  start.words.insert(start.words.begin(), {"/bin/sh", "-c", R"(cd "$1" && shift && exec "$@")", "sh",
                                           folder.empty() ? "." : folder});
  start.has_own_group = true;
  child_ = spawn_process(std::move(start),
                         {input_pipe_.descriptor(Pipe::kRead), output_pipe_.descriptor(Pipe::kWrite),
                          error_pipe_.descriptor(Pipe::kWrite)});
  // The input's other end stays open here too, so that no write raises SIGPIPE.
  output_pipe_.close(Pipe::kWrite);
  error_pipe_.close(Pipe::kWrite);
}

PipedProcess::~PipedProcess() {
  // Until it is waited for, no other process can get its number.
  kill(-child_, SIGKILL);
  kill(child_, SIGKILL);
  while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void PipedProcess::send(std::string_view bytes) {
  input_.erase(0, std::exchange(sent_, 0));
  input_ += bytes;
}

void PipedProcess::exchange(std::chrono::milliseconds patience) {
  // What fits in the pipe counts as sent, however soon the program ended.
  if (exit_status_) return void(write_input());
  if (last_moved_ > 0 && last_moved_ < kTrickleBytes) std::this_thread::sleep_for(kPauseAfterTrickle);
  if (move_bytes() > 0) return;
  std::array<pollfd, 3> watched{{{has_unsent() ? input_pipe_.descriptor(Pipe::kWrite) : -1, POLLOUT},
                                 {output_pipe_.descriptor(Pipe::kRead), POLLIN},
                                 {error_pipe_.descriptor(Pipe::kRead), POLLIN}}};
  poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
  if (move_bytes() > 0) return;
  // What it left running may keep the pipes open, so their end is not waited for.
  if (const std::optional<int> status = peek_status(); status && move_bytes() == 0) exit_status_ = status;
}

std::size_t PipedProcess::move_bytes() {
  return last_moved_ = write_input() + error_pipe_.read_into(errors) + output_pipe_.read_into(output);
}

std::size_t PipedProcess::write_input() {
  const ssize_t result =
      has_unsent() ? write(input_pipe_.descriptor(Pipe::kWrite), input_.data() + sent_, input_.size() - sent_)
                   : 0;
  if (result < 0 && errno != EAGAIN) fail("write to a program");
  const std::size_t written = std::max<ssize_t>(result, 0);
  sent_ += written;
  if (is_input_complete_ && !has_unsent()) input_pipe_.close(Pipe::kWrite);
  return written;
}

std::optional<int> PipedProcess::peek_status() const {
  siginfo_t ended{};
  if (waitid(P_PID, child_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0) fail("wait for a program");
  if (ended.si_pid == 0) return std::nullopt;
  return ended.si_code == CLD_EXITED ? ended.si_status : exit_status_of(ended.si_status);
}

}  // namespace jaldi
