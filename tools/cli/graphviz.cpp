#include "tools/cli/graphviz.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <vector>

#include "runtime/text.h"
#include "tools/cli/child_process.h"

namespace jaldi {
namespace {

bool is_program(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

std::vector<std::string> candidate_programs() {
  if (const char* chosen = std::getenv("JALDI_DOT"); chosen && *chosen != '\0') return {chosen};
  std::vector<std::string> programs{JALDI_BUILT_WITH_DOT};
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) programs.push_back(folder + "/dot");
  }
  return programs;
}

}  // namespace

std::optional<Graphviz> Graphviz::for_output(const std::string& path) {
  for (const std::string format : {"svg", "png", "pdf"}) {
    if (!to_lower(path).ends_with("." + format)) continue;
    for (std::string& program : candidate_programs()) {
      if (is_program(program)) return Graphviz(std::move(program), format);
    }
    throw Error(ErrorCode::kIo, path + ": cannot draw: Graphviz's program 'dot' was not found", {},
                "install Graphviz, name the program in JALDI_DOT, or write a .dot file");
  }
  return std::nullopt;
}

std::string Graphviz::render(std::string_view dot, Interrupts& interrupts) const {
  // Unlike pipes, files never fill up, so nobody has to read while the program runs.
  const Stream input = Stream::in_memory(dot, interrupts);
  Stream picture = Stream::in_memory("", interrupts);
  Stream messages = Stream::in_memory("", interrupts);
  if (run_child({program_, "-T" + format_}, {&input, &picture, &messages}, interrupts) != 0) {
    messages.rewind();
    throw Error(ErrorCode::kIo, program_ + " failed: " + std::string(trim(messages.read_all())));
  }
  picture.rewind();
  return picture.read_all();
}

}  // namespace jaldi
