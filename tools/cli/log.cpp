#include "tools/cli/log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <ranges>

#include "engine/display_text.h"
#include "runtime/environment.h"
#include "runtime/io/paths.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"
#include "tools/cli/streams.h"

namespace jaldi {
namespace {

/// Log4j's. The third is LogLevel's first.
constexpr std::array<std::string_view, 8> kLevelNames{"ALL",  "TRACE", "DEBUG", "INFO",
                                                      "WARN", "ERROR", "FATAL", "OFF"};

std::size_t rank_of(LogLevel level) { return static_cast<std::size_t>(level) + 2; }

std::size_t rank_of(std::string_view name) {
  return std::ranges::find(kLevelNames, to_upper(name)) - kLevelNames.begin();
}

struct Logger {
  std::size_t lowest_rank = kLevelNames.size();
  bool to_console = false;
  bool to_file = false;
};

/// Such as "INFO,console", or "DRFA" alone. Every appender but the console's writes a file.
Logger logger_of(const Settings& settings) {
  Logger logger;
  const std::string words = settings.get(settings::kRootLogger);
  if (words.empty()) return logger;
  logger.lowest_rank = rank_of(settings.get(settings::kLogLevel));
  for (const auto part : std::views::split(words, ',')) {
    const std::string word = to_upper(trim({part.begin(), part.end()}));
    if (rank_of(word) < kLevelNames.size()) {
      logger.lowest_rank = rank_of(word);
    } else {
      (word == "CONSOLE" ? logger.to_console : logger.to_file) = true;
    }
  }
  logger.to_file |= !logger.to_console;
  return logger;
}

std::string log_time() {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  const auto now = system_clock::now();
  const std::time_t seconds = system_clock::to_time_t(now);
  std::tm time{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T,", localtime_r(&seconds, &time));
  return text.data() +
         std::to_string(1000 + duration_cast<milliseconds>(now.time_since_epoch()).count() % 1000).substr(1);
}

}  // namespace

bool Log::wants(LogLevel level) const { return rank_of(level) >= logger_of(settings_).lowest_rank; }

void Log::write(LogLevel level, std::string_view message) {
  if (!wants(level)) return;
  const Logger logger = logger_of(settings_);
  const std::string line = log_time() + " " + std::string(kLevelNames[rank_of(level)]) + " [" +
                           std::to_string(getpid()) + "] " + visible(message);
  if (logger.to_console) print_(line);
  if (logger.to_file) append_to_file(line + "\n");
}

void Log::append_to_file(const std::string& line) {
  std::string folder = settings_.get(settings::kLogDirectory);
  if (folder.empty()) folder = child_location(temporary_folder(), user_name());
  const std::string path = child_location(folder, settings_.get(settings::kLogFile));
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  // One write a line, so that processes can share the file.
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if ((descriptor < 0 || ::write(descriptor, line.data(), line.size()) < 0) &&
      !std::exchange(has_warned_, true))
    print_(std::string("warning: ") + system_failure(path, "write the log").what());
  if (descriptor >= 0) close(descriptor);
}

}  // namespace jaldi
