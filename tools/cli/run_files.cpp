#include "tools/cli/run_files.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "engine/dot.h"
#include "tools/cli/streams.h"

namespace jaldi {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const std::string& left, const std::string& right) {
  std::error_code ignored;
  if (fs::exists(left, ignored))
    return fs::is_regular_file(left, ignored) && fs::equivalent(left, right, ignored);
  return fs::absolute(left, ignored).lexically_normal() == fs::absolute(right, ignored).lexically_normal();
}

bool can_write(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    errno = EISDIR;
    return false;
  }
  if (access(path.c_str(), W_OK) == 0) return true;
  return errno == ENOENT && !path.empty() && access((fs::path(path).parent_path() / ".").c_str(), W_OK) == 0;
}

void check_output(const std::string& path, const std::vector<std::string>& files_in_use) {
  if (!can_write(path)) throw system_failure(path, "write");
  for (const std::string& other : files_in_use) {
    if (is_same_file(path, other)) {
      throw Error(ErrorCode::kInvalid,
                  path + ": cannot write: the command also uses this file for something else");
    }
  }
}

}  // namespace

RunFiles::RunFiles(const Options& options, Interrupts& interrupts)
    : options_(options), interrupts_(interrupts) {
  std::vector<std::string> files_in_use = options.init_files;
  if (options.file) files_in_use.push_back(*options.file);
  for (const auto& output : {options.dot_output, options.trace_output}) {
    if (!output) continue;
    check_output(*output, files_in_use);
    files_in_use.push_back(*output);
  }
  if (options.dot_output) graphviz_ = Graphviz::for_output(*options.dot_output);
}

void RunFiles::add_run(const proto::Dag& dag, const RunReport& report) {
  const auto start = std::chrono::steady_clock::now() - report.wall_time;
  if (!first_start_) first_start_ = start;
  if (options_.trace_output) trace_.add_run(dag, report, start - *first_start_);
  if (options_.dot_output) drawing_ = to_dot(dag, &report);
}

void RunFiles::write() {
  if (options_.trace_output) Stream::create(*options_.trace_output, interrupts_).write(trace_.json());
  if (!options_.dot_output) return;
  if (!drawing_) {
    throw Error(ErrorCode::kInvalid,
                *options_.dot_output + ": there is nothing to draw, since no statement ran a DAG", {},
                "'jaldi plan --dot' draws a statement without running it");
  }
  const std::string content = graphviz_ ? graphviz_->render(*drawing_, interrupts_) : *drawing_;
  Stream::create(*options_.dot_output, interrupts_).write(content);
}

}  // namespace jaldi
