#include <absl/log/globals.h>
#include <hwy/targets.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "runtime/environment.h"
#include "runtime/memory/allocator.h"
#include "tools/cli/command.h"
#include "tools/cli/serve.h"

namespace {

/// A partitioned write is fastest with all its files open, and the usual soft limit is 1,024.
void allow_more_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// For measuring what an older processor would do. Highway's better targets have the lower bits.
void cap_instruction_sets() {
  const auto cap = jaldi::nonempty_environment_variable("JALDI_SIMD");
  if (!cap) return;
  if (cap != "avx2" && cap != "baseline")
    throw jaldi::Error(jaldi::ErrorCode::kInvalid,
                       "JALDI_SIMD is '" + *cap + "', but can be only avx2 or baseline");
  hwy::DisableTargets((cap == "avx2" ? HWY_AVX2 : HWY_STATIC_TARGET) - 1);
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
    cap_instruction_sets();
    const auto parsed = jaldi::parse_options({argv + 1, argv + argc});
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& options = std::get<jaldi::Options>(parsed);
    if (options.command != jaldi::Options::Command::kServe) return jaldi::Command(options).run();
    jaldi::serve(options, jaldi::starting_settings(options));
    return 0;
  } catch (const jaldi::Error& error) {
    std::fprintf(stderr, "%s\n", jaldi::render_error(error, {}).c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
