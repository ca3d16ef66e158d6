#include "tools/cli/serve.h"

#include <cstdio>
#include <cstdlib>

#include "tools/cli/graphviz.h"
#include "tools/server/server.h"

namespace jaldi {
namespace {

/// A commit that is cut short after this is taken back by the next statement, as after a crash.
constexpr std::chrono::seconds kLongestShutdown{30};

}  // namespace

void serve(const Options& options, Settings settings) {
  std::optional<Server> server;
  std::atomic<bool> has_started = false;
  Interrupts interrupts([&](std::chrono::nanoseconds since_signal) {
    if (has_started) server->stop();
    if (since_signal > kLongestShutdown) std::_Exit(1);
  });
  server.emplace(
      ServerOptions{.address = options.address,
                    .settings = std::move(settings),
                    .variables = options.variables,
                    .password_file = options.password_file,
                    .draw =
                        [&](std::string_view dot) {
                          return Graphviz::for_output("dag.svg").value().render(dot, interrupts);
                        },
                    .tell = [](const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); }});
  has_started = true;
  server->run();
}

}  // namespace jaldi
