#include <absl/log/globals.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "runtime/memory/allocator.h"
#include "tools/cli/command.h"

namespace {

/// A partitioned write is fastest with all its files open, and the usual soft limit is 1,024.
void allow_more_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
  jaldi::reserve_addresses();
  // Protobuf logs the faults that it also reports, and those already have a message.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  allow_more_open_files();
  // A limit on the size of files is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto parsed = jaldi::parse_options({argv + 1, argv + argc});
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    return jaldi::Command(std::get<jaldi::Options>(parsed)).run();
  } catch (const jaldi::Error& error) {
    std::fprintf(stderr, "%s\n", jaldi::render_error(error, {}).c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
