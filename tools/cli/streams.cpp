#include "tools/cli/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace jaldi {
namespace {

/// Makes the call wait even if the program that handed us the descriptor made it non-blocking.
template <typename Call>
ssize_t when_ready(int descriptor, short event, const Call& call) {
  for (pollfd wanted{.fd = descriptor, .events = event};;) {
    const ssize_t count = call();
    if (count >= 0 || errno != EAGAIN || poll(&wanted, 1, -1) < 0) return count;
  }
}

[[noreturn]] void fail(const std::string& name, std::string_view action, Interrupts& interrupts) {
  if (errno == EPIPE) interrupts.raise(SIGPIPE);
  interrupts.check();
  throw system_failure(name, action);
}

}  // namespace

Error system_failure(const std::string& name, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  return {ErrorCode::kIo, name + ": cannot " + std::string(action) + ": " + cause};
}

Stream::Stream(Stream&& other) noexcept
    : descriptor_(other.descriptor_),
      is_owner_(std::exchange(other.is_owner_, false)),
      name_(std::move(other.name_)),
      interrupts_(other.interrupts_) {}

Stream::~Stream() {
  if (is_owner_) close(descriptor_);
}

Stream Stream::adopt(ssize_t descriptor, const std::string& name, std::string_view action,
                     Interrupts& interrupts) {
  if (descriptor < 0) fail(name, action, interrupts);
  Stream stream(static_cast<int>(descriptor), name, interrupts);
  stream.is_owner_ = true;
  return stream;
}

Stream Stream::open(const std::string& path, Interrupts& interrupts) {
  const auto call = [&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); };
  return adopt(interrupts.wait_in(call), path, "read", interrupts);
}

Stream Stream::create(const std::string& path, Interrupts& interrupts) {
  const auto call = [&] { return ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666); };
  return adopt(interrupts.wait_in(call), path, "write", interrupts);
}

Stream Stream::in_memory(std::string_view content, Interrupts& interrupts) {
  Stream stream = adopt(memfd_create("jaldi", MFD_CLOEXEC), "a file in memory", "write", interrupts);
  stream.write(content);
  stream.rewind();
  return stream;
}

bool Stream::read_some(std::string& text) {
  interrupts_.check();
  std::array<char, 65536> buffer;
  const ssize_t count = interrupts_.wait_in([&] {
    return when_ready(descriptor_, POLLIN, [&] { return read(descriptor_, buffer.data(), buffer.size()); });
  });
  if (count < 0) fail(name_, "read", interrupts_);
  text.append(buffer.data(), count);
  return count > 0;
}

std::string Stream::read_all() {
  std::string text;
  while (read_some(text)) {
  }
  return text;
}

void Stream::rewind() {
  if (lseek(descriptor_, 0, SEEK_SET) != 0) fail(name_, "read", interrupts_);
}

bool Stream::write_some(std::string_view& text) {
  const ssize_t count = interrupts_.wait_in([&] {
    return when_ready(descriptor_, POLLOUT, [&] { return ::write(descriptor_, text.data(), text.size()); });
  });
  if (count > 0) text.remove_prefix(count);
  return count >= 0;
}

void Stream::write(std::string_view text) {
  while (!text.empty()) {
    interrupts_.check();
    if (!write_some(text)) fail(name_, "write", interrupts_);
  }
}

void Stream::try_write(std::string_view text) {
  while (!text.empty() && write_some(text)) {
  }
}

}  // namespace jaldi
