#pragma once

#include "operators/functions/user_function.h"
#include "operators/plugins/plugin.h"

namespace jaldi {

class SessionState;

/// What a session has besides the functions and formats that it began with: plug-ins, and what its program
/// adds. Each change is made in the session's registry, and one that throws changes nothing. Where names
/// clash, the program's come first, then the latest jar, then the reloadable path, and then the auxiliary
/// one.
class Additions {
 public:
  explicit Additions(SessionState& session);

  /// Loads what the two settings of paths name, unless that has been done since they changed.
  void follow_settings();
  /// Reads the reloadable path again.
  void reload();

  /// Reads the file again even if it has been added.
  void add_jar(const std::string& location);
  /// For the jar of a function that is called.
  void ensure_jar(const std::string& location);
  /// Drops the plug-ins that the session's list of jars no longer has.
  void follow_jars();

  void add_function(UserFunction function);
  /// A null format removes the name.
  void set_format(const std::string& name, std::shared_ptr<const Format> format);

 private:
  struct PluginPath {
    std::string setting;
    std::vector<Plugin> plugins;
  };

  [[nodiscard]] Plugin load(const std::string& location) const;
  [[nodiscard]] PluginPath load_path(const std::string& setting) const;
  void load_again();
  void rebuild();

  SessionState& session_;
  const FunctionRegistry initial_;
  PluginPath auxiliary_;
  PluginPath reloadable_;
  std::uint64_t reloads_seen_ = 0;
  std::map<std::string, Plugin> jars_;
  std::map<std::string, UserFunction> functions_;
  std::map<std::string, std::shared_ptr<const Format>> formats_;
};

}  // namespace jaldi
