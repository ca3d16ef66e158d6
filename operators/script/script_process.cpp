#include "operators/script/script_process.h"

#include <filesystem>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "operators/script/script_folder.h"
#include "runtime/environment.h"
#include "runtime/hive_settings.h"
#include "runtime/io/paths.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

// Lines are gathered for batches of a good size, but a slow script's are not held back for long.
constexpr std::size_t kGatheredBytes = 256 << 10;
constexpr std::chrono::milliseconds kGatheringTime{20};
constexpr std::size_t kLongestLine = 256 << 20;
constexpr std::size_t kLongestMessage = 64 << 10;
constexpr std::size_t kShortValueBytes = 20 << 10;

std::map<std::string, std::string> environment_of(const ScriptLaunch& launch) {
  const Settings& settings = launch.resources.settings;
  const std::size_t longest = settings.get(settings::kScriptShortValues) ? kShortValueBytes : SIZE_MAX;
  std::map<std::string, std::string> variables = environment_variables();
  const auto add = [&](std::string name, const std::string& value) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    variables[name] = value.substr(0, longest);
  };
  const std::vector<std::string> hidden = absl::StrSplit(settings.get(settings::kScriptHiddenSettings), ',');
  for (const auto& [name, value] : settings.overrides()) {
    // A secret under a name of the user's own is meant for the script.
    if (std::ranges::count(hidden, name) == 0 && !(is_secret(name) && find_setting(name))) add(name, value);
  }
  add(settings.get(settings::kScriptIdVariable), launch.id);
  for (const char* name : {"mapreduce.task.partition", "mapred.task.partition", "hive.tez.task.index"})
    add(name, std::to_string(launch.task.index));
  return variables;
}

std::vector<std::string> words_of(const ScriptLaunch& launch) {
  std::vector<std::string> words = command_words(launch.command);
  // As in Hive, the working folder comes before the PATH.
  if (std::string& program = words.front(); program.find('/') == std::string::npos) {
    const std::string own = child_location(launch.folder.empty() ? "." : launch.folder, program);
    if (std::error_code missing; std::filesystem::is_regular_file(own, missing)) program = "./" + program;
  }
  const std::vector<std::string> wrapper =
      command_words(launch.resources.settings.get(settings::kScriptWrapper));
  words.insert(words.begin(), wrapper.begin(), wrapper.end());
  return words;
}

}  // namespace

std::vector<std::string> command_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : command) {
    const bool is_quote = quote != 0 ? c == quote : c == '\'' || c == '"';
    if (is_quote) quote = quote != 0 ? '\0' : c;
    if (is_quote || (c == ' ' && quote == 0)) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

void ScriptProcess::send(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  if (!process_) process_.emplace(ProcessStart{words_of(launch_), environment_of(launch_)}, launch_.folder);
  process_->send(lines);
}

void ScriptProcess::end_input() {
  const std::scoped_lock lock(mutex_);
  if (process_) process_->end_input();
}

ScriptProcess::Progress ScriptProcess::advance() {
  const std::scoped_lock lock(mutex_);
  if (!process_) return {.has_ended = true};
  process_->exchange(kPatienceWithProgram);
  memory_.resize(process_->output.capacity());
  const std::optional<int> status = process_->exit_status();
  pass_messages(status.has_value());
  if (status) check_end(*status);
  return {take_lines(status.has_value()), process_->has_unsent(), status.has_value()};
}

std::string ScriptProcess::take_lines(bool has_ended) {
  std::string& output = process_->output;
  if (const std::size_t end = std::string_view(output).substr(searched_).rfind('\n');
      end != std::string::npos)
    whole_lines_ = searched_ + end + 1;
  searched_ = output.size();
  if (output.size() - whole_lines_ > kLongestLine) {
    throw Error(ErrorCode::kLimit, "the script '" + launch_.command + "' printed a line of more than " +
                                       format_bytes(kLongestLine));
  }
  if (has_ended) whole_lines_ = output.size();
  const Clock::time_point now = Clock::now();
  if (!has_ended && whole_lines_ < kGatheredBytes && now < last_taken_ + kGatheringTime) return {};
  last_taken_ = now;
  std::string lines = output.substr(0, whole_lines_);
  output.erase(0, std::exchange(whole_lines_, 0));
  searched_ = output.size();
  return lines;
}

void ScriptProcess::pass_messages(bool has_ended) {
  std::string_view rest = process_->errors;
  while (!rest.empty()) {
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos && !has_ended && rest.size() < kLongestMessage) break;
    pass_message(rest.substr(0, end));
    rest.remove_prefix(std::min(end, rest.size() - 1) + 1);
  }
  process_->errors = std::string(rest);
}

void ScriptProcess::pass_message(std::string_view line) {
  // Hadoop Streaming's "reporter:counter:GROUP,NAME,AMOUNT" and "reporter:status:TEXT".
  if (constexpr std::string_view kCounter = "reporter:counter:"; line.starts_with(kCounter)) {
    const std::vector<std::string> parts =
        absl::StrSplit(std::string(trim(line.substr(kCounter.size()))), ',');
    if (std::uint64_t amount = 0; parts.size() == 3 && absl::SimpleAtoi(parts[2], &amount))
      launch_.task.counters->add(parts[0] + "." + parts[1], amount);
  }
  if (line.starts_with("reporter:")) return;
  if (!trim(line).empty()) last_message_ = trim(line);
  const auto limit =
      static_cast<std::uint64_t>(launch_.resources.settings.get(settings::kScriptMessageBytes));
  if (!launch_.host.on_script_message || message_bytes_ >= limit) return;
  launch_.host.on_script_message(std::string(line));
  message_bytes_ += line.size() + 1;
  if (message_bytes_ < limit) return;
  launch_.host.on_script_message("warning: further messages of '" + launch_.command + "' are past " +
                                 std::string(settings::kScriptMessageBytes.name));
}

void ScriptProcess::check_end(int status) const {
  const std::string script = "the script '" + launch_.command + "' ";
  if (status != 0) {
    throw Error(ErrorCode::kData, script + "failed with exit status " + std::to_string(status) +
                                      (last_message_.empty() ? "" : ": " + last_message_));
  }
  if (!process_->has_unsent() || launch_.resources.settings.get(settings::kScriptMayStop)) return;
  throw Error(ErrorCode::kData, script + "ended before it had read all rows", {},
              "set " + std::string(settings::kScriptMayStop.name) + " to true if it is meant to");
}

}  // namespace jaldi
