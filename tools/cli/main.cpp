#include <cstdio>

#include "tools/cli/command.h"

int main(int argc, char** argv) {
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
