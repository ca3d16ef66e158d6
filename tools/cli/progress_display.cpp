#include "tools/cli/progress_display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "tools/cli/progress_table.h"

namespace jaldi {
namespace {

constexpr std::chrono::seconds kShortestRun{1};
constexpr std::string_view kEraseLine = "\x1b[K";
constexpr std::string_view kEraseBelow = "\x1b[J";

winsize size_of(int terminal) {
  winsize size{};
  const bool is_known = ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0;
  return is_known ? size : winsize{.ws_row = 24, .ws_col = 80};
}

bool is_in_background(int terminal) {
  const pid_t foreground = tcgetpgrp(terminal);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

bool ProgressDisplay::is_possible(const Stream& stream) {
  const char* kind = std::getenv("TERM");
  return isatty(stream.descriptor()) != 0 && (!kind || std::string_view(kind) != "dumb");
}

// The cursor rests at the table's top. So erasing needs no count of lines, which a resize would spoil.
void ProgressDisplay::show(std::span<const VertexProgress> vertices, std::chrono::nanoseconds elapsed) {
  if (elapsed < kShortestRun || std::chrono::steady_clock::now() < hidden_until_) return;
  if (is_in_background(terminal_.descriptor())) {
    is_shown_ = false;  // The screen is another program's now.
    return;
  }
  const winsize size = size_of(terminal_.descriptor());
  // Some terminals wrap as soon as the last column is written.
  const auto lines = progress_table(vertices, elapsed, size.ws_col - 1, size.ws_row - 1);
  std::string frame = "\r";
  for (const std::string& line : lines) frame += line + std::string(kEraseLine) + "\r\n";
  terminal_.try_write(frame + std::string(kEraseBelow) + "\x1b[" + std::to_string(lines.size()) + "A");
  is_shown_ = true;
}

void ProgressDisplay::erase_any(Stream& stream) {
  if (is_possible(stream) && !is_in_background(stream.descriptor()))
    stream.try_write("\r" + std::string(kEraseBelow));
}

void ProgressDisplay::erase() {
  if (std::exchange(is_shown_, false)) erase_any(terminal_);
}

void ProgressDisplay::hide_for(std::chrono::nanoseconds duration) {
  erase();
  hidden_until_ = std::chrono::steady_clock::now() + duration;
}

}  // namespace jaldi
