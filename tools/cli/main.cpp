#include <absl/log/globals.h>

#include <cstdio>

#include "tools/cli/command.h"

int main(int argc, char** argv) {
  // Protobuf logs the faults that it also reports, and those already have a message.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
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
