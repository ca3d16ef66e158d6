#pragma once

#include <optional>
#include <variant>

#include "planner/sql/ast_statement.h"

// What a script may hold besides SQL about tables. Most of it Hive's command line takes as plain text.

namespace jaldi {
namespace command {

/// Without a value it shows one, and without a key all that were set.
struct Set {
  ast::Text key;
  std::optional<std::string> value;
};

struct Reset {
  /// None for all.
  std::vector<std::string> keys;
  /// Not to the value that the session began with.
  bool to_defaults = false;
};

struct Source {
  ast::Text path;
};

struct Quit {};

/// "!program arguments".
struct Program {
  std::vector<std::string> words;
};

struct Dfs {
  std::vector<ast::Text> words;
};

/// ADD, LIST or DELETE of files, jars or archives.
struct Resource {
  enum class Action { kAdd, kList, kDelete };
  enum class Kind { kFile, kJar, kArchive };
  Action action;
  Kind kind;
  std::vector<ast::Text> paths;
};

struct FunctionName {
  bool temporary = false;
  /// Empty for the current one.
  std::string database;
  std::string name;
  Span span;
};

struct CreateFunction {
  FunctionName function;
  std::string java_class;
  /// Those that USING names.
  std::vector<std::string> jars;
  bool if_not_exists = false;
};

struct DropFunction {
  FunctionName function;
  bool if_exists = false;
};

struct CreateMacro {
  ast::Identifier name;
  Schema parameters;
  ast::Expression body;
};

struct DropMacro {
  ast::Identifier name;
  bool if_exists = false;
};

struct Prepare {
  ast::Identifier name;
  /// The query's text, cut at each "?".
  std::vector<std::string> parts;
};

struct Execute {
  ast::Identifier name;
  /// As they were written.
  std::vector<ast::Text> values;
};

struct Reload {};

}  // namespace command

using ScriptCommand =
    std::variant<command::Set, command::Reset, command::Source, command::Quit, command::Program, command::Dfs,
                 command::Resource, command::CreateFunction, command::DropFunction, command::CreateMacro,
                 command::DropMacro, command::Prepare, command::Execute, command::Reload>;

/// Nothing if the statement is for parse_statement().
std::optional<ScriptCommand> parse_command(std::string_view statement);

}  // namespace jaldi
