#include "tools/cli/options.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "runtime/error.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

std::pair<std::string, std::string> split_assignment(const std::string& flag, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw Error(ErrorCode::kInvalid, flag + " takes NAME=VALUE, not '" + text + "'");
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void add_repeated(CLI::App& app, const std::string& names, const std::string& type, const std::string& help,
                  const std::function<void(const std::string&)>& take) {
  app.add_option_function<std::string>(names, take, help)->type_name(type)->trigger_on_parse();
}

void add_session_options(CLI::App& app, Options& options) {
  const auto add_setting = [&](const std::string& flag, const std::string& type, std::string_view name) {
    add_repeated(app, flag, type, std::string(find_setting(name)->help),
                 [&options, name](const std::string& value) { options.settings.set(name, value); });
  };
  add_repeated(app, "--warehouse", "DIR", std::string(find_setting(settings::kWarehouse.name)->help),
               [&options](const std::string& folder) {
                 options.settings.set(settings::kWarehouse.name, folder);
                 options.warehouse = folder;
               });
  add_setting("--threads", "N", settings::kThreads.name);
  add_setting("--memory", "SIZE", settings::kMemoryLimit.name);
  add_repeated(app, "--hiveconf", "NAME=VALUE", "Sets a setting.", [&options](const std::string& text) {
    const auto [name, value] = split_assignment("--hiveconf", text);
    options.settings.set(name, value);
  });
  add_repeated(app, "-d,--define,--hivevar", "NAME=VALUE", "Sets a variable, for ${NAME}.",
               [&options](const std::string& text) {
                 options.variables.push_back(split_assignment("--hivevar", text));
               });
  app.add_flag("-S,--silent", options.silent, "Shows neither times nor progress.");
}

/// Our own spellings name columns plainly; Beeline's name them, and print NULL, as Beeline does.
void add_result_options(CLI::App& app, Options& options) {
  using enum ResultStyle::Layout;
  const auto add_formats = [&](const std::string& flag, const std::string& help, bool is_beelines,
                               const std::map<std::string, std::pair<ResultStyle::Layout, char>>& formats) {
    const auto choose = [&style = options.results, is_beelines, formats](const std::string& name) {
      std::tie(style.layout, style.separator) = formats.at(name);
      style.names_tables = is_beelines || style.layout == kHive;
      style.null_text = is_beelines ? "NULL" : "";
    };
    app.add_option_function<std::string>(flag, choose, help)
        ->transform(CLI::IsMember(formats, CLI::ignore_case));
  };
  add_formats("--format", "Prints results so; json is an object a line.", false,
              {{"hive", {kHive, 0}},
               {"table", {kTable, 0}},
               {"csv", {kSeparated, ','}},
               {"tsv", {kSeparated, '\t'}},
               {"json", {kJsonLines, 0}}});
  add_formats("--outputformat", "Prints results as Beeline does.", true,
              {{"table", {kTable, 0}},
               {"vertical", {kVertical, 0}},
               {"csv", {kSeparated, ','}},
               {"csv2", {kSeparated, ','}},
               {"tsv", {kSeparated, '\t'}},
               {"tsv2", {kSeparated, '\t'}},
               {"dsv", {kSeparated, '|'}},
               {"json", {kJsonDocument, 0}},
               {"jsonfile", {kJsonLines, 0}}});
  // Options take effect in the order in which they are added, so these three change the format.
  ResultStyle& style = options.results;
  app.add_option("--showHeader", style.has_header, "With false, column names are left out.");
  app.add_option("--delimiterForDSV", style.separator, "The character between values.");
  app.add_option_function<bool>(
      "--nullemptystring", [&style](bool is_empty) { style.null_text = is_empty ? "" : "NULL"; },
      "Whether NULL between separators is empty.");
}

void print_settings_help() {
  for (const SettingInfo& setting : known_settings()) {
    std::cout << setting.name << (setting.alias.empty() ? "" : " or ") << setting.alias << "="
              << setting.default_value << "\n    " << setting.help << "\n";
  }
  throw CLI::Success();
}

/// Hive's command takes its long flags with one dash too.
void add_second_dashes(std::vector<std::string>& arguments) {
  for (std::string& argument : arguments) {
    const std::string flag = argument.substr(0, argument.find('='));
    for (const char* known :
         {"-hiveconf", "-hivevar", "-database", "-define", "-silent", "-verbose", "-help"}) {
      if (flag == known) argument.insert(0, "-");
    }
  }
}

void add_sql_options(CLI::App& app, Options& options) {
  auto* sql = app.add_option("-e", options.sql, "Runs these statements.")->type_name("SQL");
  app.add_option("-f", options.file, "Runs a script.")->type_name("FILE")->excludes(sql);
  add_repeated(app, "-i", "FILE", "Runs a script first, in place of .hiverc.",
               [&options](const std::string& path) { options.init_files.push_back(path); });
  app.add_option("--database", options.database, "Starts in this database.")->type_name("NAME");
  app.add_flag("-v,--verbose", options.verbose, "Prints each statement before its rows.");
  app.add_flag_callback(
      "--force", [&options] { options.settings.set(settings::kIgnoreErrors.name, "true"); },
      "Goes on after an error.");
}

void add_dot_option(CLI::App& app, const std::string& names, const std::string& what, Options& options) {
  app.add_option(names, options.dot_output, "Draws " + what + " as .svg, .png or .pdf, or else as DOT text.")
      ->type_name("OUT");
}

CLI::Option* add_trace_option(CLI::App& app, Options& options) {
  return app
      .add_option("--trace", options.trace_output, "Writes a timeline of tasks and threads, for Perfetto.")
      ->type_name("FILE");
}

void add_server_options(CLI::App& app, Options& options) {
  ListenAddress& address = options.address;
  app.add_option("--port", address.port, "The default is 10000, and 0 takes any that is free.")
      ->type_name("N");
  app.add_option("--host", address.host, "The address to listen on. All but loopback need TLS.")
      ->type_name("ADDRESS");
  app.add_option("--password-file", options.password_file, "Holds the password. It is made if it is missing.")
      ->type_name("FILE");
  auto* certificate =
      app.add_option("--tls-certificate", address.tls_certificate, "The chain, in PEM.")->type_name("FILE");
  certificate->needs(app.add_option("--tls-key", address.tls_key, "Its key, in PEM.")
                         ->type_name("FILE")
                         ->needs(certificate));
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                      Options::Command command, Options& options) {
  CLI::App& added = *app.add_subcommand(name, help);
  added.callback([&options, command] { options.command = command; });
  add_session_options(added, options);
  return added;
}

}  // namespace

std::variant<Options, int> parse_options(std::vector<std::string> arguments) {
  Options options;
  CLI::App app("Runs HiveQL and DAG files. With neither -e nor -f, it reads statements from standard input.",
               "jaldi");
  app.set_help_flag("-h,-H,--help", "Prints this help.");
  app.add_flag_callback("--help-settings", print_settings_help, "Prints every setting, with its default.");
  app.set_version_flag("--version", "jaldi " JALDI_VERSION);
  app.require_subcommand(0, 1);
  add_sql_options(app, options);
  add_session_options(app, options);
  add_result_options(app, options);
  add_dot_option(app, "--dot", "the last DAG that ran", options);
  add_trace_option(app, options);

  CLI::App& plan =
      add_command(app, "plan", "Runs all statements but the last, and prints the last one's DAG.",
                  Options::Command::kPlan, options);
  add_sql_options(plan, options);
  const std::map<std::string, PlanFormat> formats{{"dag", PlanFormat::kDag},
                                                  {"json", PlanFormat::kJson},
                                                  {"dot", PlanFormat::kDot},
                                                  {"text", PlanFormat::kText}};
  plan.add_option_function<std::string>(
          "--format", [&](const std::string& name) { options.plan_format = formats.at(name); },
          "The default is dag, or with --dot to print nothing.")
      ->check(CLI::IsMember(formats));
  add_dot_option(plan, "--dot", "the DAG", options);

  CLI::App& run = add_command(app, "run", "Runs a DAG file.", Options::Command::kRun, options);
  run.add_option("FILE", options.file, "The DAG file.")->required();
  add_result_options(run, options);
  auto* check = run.add_flag("--check", options.check_only, "Only checks the file.");
  add_dot_option(run, "--dot", "the run and its figures", options);
  add_trace_option(run, options)->excludes(check);

  CLI::App& dot =
      add_command(app, "dot", "Draws a DAG file without running it.", Options::Command::kDot, options);
  dot.add_option("FILE", options.file, "The DAG file.")->required();
  add_dot_option(dot, "-o,--dot", "it into a file,", options);

  add_server_options(add_command(app, "serve", "Serves Hive's clients, as HiveServer2 does.",
                                 Options::Command::kServe, options),
                     options);

  add_second_dashes(arguments);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!options.plan_format && !options.dot_output) {
    if (options.command == Options::Command::kPlan) options.plan_format = PlanFormat::kDag;
    if (options.command == Options::Command::kDot) options.plan_format = PlanFormat::kDot;
  }
  return options;
}

}  // namespace jaldi
