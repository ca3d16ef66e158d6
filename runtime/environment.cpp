#include "runtime/environment.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

namespace jaldi {

std::optional<std::string> environment_variable(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

std::map<std::string, std::string> environment_variables() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::optional<std::string> nonempty_environment_variable(std::string_view name) {
  std::optional<std::string> value = environment_variable(name);
  return value == "" ? std::nullopt : value;
}

std::string user_name() {
  if (std::optional<std::string> name = nonempty_environment_variable("USER")) return *name;
  passwd account{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &account, strings.data(), strings.size(), &found);
  return found ? found->pw_name : std::to_string(geteuid());
}

std::string temporary_folder() { return nonempty_environment_variable("TMPDIR").value_or("/tmp"); }

std::map<std::string, std::string, std::less<>> java_properties() {
  std::error_code ignored;
  return {{"user.name", user_name()},
          {"user.home", environment_variable("HOME").value_or("")},
          {"user.dir", std::filesystem::current_path(ignored)},
          {"java.io.tmpdir", temporary_folder()},
          {"file.separator", "/"},
          {"path.separator", ":"},
          {"file.encoding", "UTF-8"},
          {"os.name", "Linux"}};
}

}  // namespace jaldi
