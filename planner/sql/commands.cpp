#include "planner/sql/commands.h"

#include <algorithm>
#include <utility>

#include "planner/sql/definition_grammar.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Reads a command word by word.
class CommandText {
 public:
  explicit CommandText(std::string_view statement) : statement_(statement), rest_(trim(statement)) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  void skip(std::size_t bytes) { rest_ = trim(rest_.substr(bytes)); }

  /// With "\;" as a semicolon.
  [[nodiscard]] ast::Text text_of(std::string_view part) const {
    std::string text;
    for (std::size_t at = 0; at < part.size(); ++at) {
      if (!part.substr(at).starts_with("\\;")) text += part[at];
    }
    const auto begin = static_cast<std::uint32_t>(part.empty() ? 0 : part.data() - statement_.data());
    return {text, Span{begin, begin + static_cast<std::uint32_t>(part.size())}};
  }

  ast::Text word() {
    const std::string_view found = rest_.substr(0, std::ranges::find_if(rest_, is_space) - rest_.begin());
    skip(found.size());
    return text_of(found);
  }
  std::string keyword() { return to_lower(word().value); }

  /// A word, or what a pair of quotes holds.
  ast::Text path() {
    const std::size_t close = at_quote() ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (close == std::string_view::npos) return word();
    const std::string_view found = rest_.substr(1, close - 1);
    skip(close + 1);
    return text_of(found);
  }

  std::vector<ast::Text> paths() {
    std::vector<ast::Text> found;
    while (!rest_.empty()) found.push_back(path());
    return found;
  }

  std::vector<std::string> words() {
    std::vector<std::string> found;
    while (!rest_.empty()) found.push_back(word().value);
    return found;
  }

  [[nodiscard]] bool at_quote() const { return !rest_.empty() && is_quote(rest_.front()); }

  /// A lone quote would make the rest of the script part of the command.
  void check_no_statements_swallowed() const {
    std::size_t at = 0;
    while (at < rest_.size())
      at = is_quote(rest_[at]) ? end_of_quoted(rest_, at) : at + (rest_[at] == '\\' ? 2 : 1);
    if (at != std::string_view::npos || rest_.find(';') == std::string_view::npos) return;
    throw Error(ErrorCode::kSyntax, "this quote is never closed",
                text_of(rest_.substr(rest_.find_first_of("'\"`"), 1)).span);
  }

 private:
  std::string_view statement_;
  std::string_view rest_;
};

command::Set set_command(const CommandText& in) {
  if (CommandText zone = in; zone.keyword() == "time" && zone.keyword() == "zone") {
    if (zone.rest().empty())
      throw Error(ErrorCode::kSyntax, "expected a zone, or LOCAL, after SET TIME ZONE");
    return {{std::string(settings::kTimeZone.name), in.text_of(in.rest()).span}, zone.path().value};
  }
  const std::size_t equals = in.rest().find('=');
  command::Set node{in.text_of(trim(in.rest().substr(0, equals)))};
  if (equals == std::string_view::npos) return node;
  if (node.key.value.empty())
    throw Error(ErrorCode::kSyntax, "expected a name before '='", in.text_of(in.rest()).span);
  node.value = in.text_of(trim(in.rest().substr(equals + 1))).value;
  return node;
}

command::Reset reset_command(CommandText& in) {
  command::Reset node{in.words()};
  node.to_defaults = std::erase(node.keys, "-d") > 0;
  return node;
}

command::Source source_command(CommandText& in) {
  if (in.rest().empty()) throw Error(ErrorCode::kSyntax, "expected a file after SOURCE");
  return {in.at_quote() ? in.path() : in.text_of(in.rest())};
}

ScriptCommand program_command(CommandText& in) {
  command::Program node{in.words()};
  if (node.words.empty()) throw Error(ErrorCode::kSyntax, "expected a program after '!'");
  // Beeline's spellings.
  if (node.words.size() == 1 && (node.words[0] == "quit" || node.words[0] == "exit" || node.words[0] == "q"))
    return command::Quit{};
  return node;
}

std::optional<ScriptCommand> resource_command(command::Resource::Action action, CommandText& in) {
  using enum command::Resource::Kind;
  std::string kind = in.keyword();
  if (kind.ends_with('s')) kind.pop_back();
  if (kind != "file" && kind != "jar" && kind != "archive") {
    if (action == command::Resource::Action::kDelete) return std::nullopt;
    throw Error(ErrorCode::kSyntax, "expected FILE, JAR or ARCHIVE");
  }
  if (action == command::Resource::Action::kAdd && in.rest().empty())
    throw Error(ErrorCode::kSyntax, "expected a path to add");
  return command::Resource{action, kind == "file" ? kFile : kind == "jar" ? kJar : kArchive, in.paths()};
}

command::FunctionName declared_name(TokenStream& in, bool temporary) {
  const Span start = in.peek().span;
  command::FunctionName function{.temporary = temporary, .name = in.any_name("a function name").text};
  if (!temporary && in.accept(".")) {
    function.database = std::exchange(function.name, in.any_name("a function name").text);
  }
  function.span = in.span_from(start);
  return function;
}

ScriptCommand create_function_command(TokenStream& in, bool temporary) {
  command::CreateFunction node{.if_not_exists = in.accept("if not exists")};
  node.function = declared_name(in, temporary);
  in.expect("as");
  node.java_class = trim(in.string("a class name").value);
  if (in.accept("using")) {
    do {
      const bool is_jar = in.at("jar");
      if (!in.accept_any({"jar", "file", "archive"})) in.fail("JAR, FILE or ARCHIVE");
      const std::string path = in.string("a path").value;
      if (is_jar) node.jars.push_back(path);
    } while (in.accept(","));
  }
  in.expect_end();
  return node;
}

ScriptCommand create_macro_command(TokenStream& in) {
  command::CreateMacro node{in.any_name("a macro name")};
  in.expect("(");
  while (!in.accept(")")) {
    if (!node.parameters.empty()) in.expect(",");
    const ast::Identifier name = in.name("a parameter name");
    if (std::ranges::count(node.parameters, name.text, &Field::name) > 0)
      throw Error(ErrorCode::kInvalid, "two parameters are named '" + name.text + "'", name.span);
    node.parameters.push_back({name.text, grammar::data_type(in)});
  }
  node.body = grammar::expression(in);
  in.expect_end();
  return node;
}

ScriptCommand drop_macro_command(TokenStream& in) {
  command::DropMacro node{.if_exists = in.accept("if exists")};
  node.name = in.any_name("a macro name");
  in.expect_end();
  return node;
}

std::optional<ScriptCommand> function_command(std::string_view statement) {
  TokenStream in(statement);
  const bool creates = in.next().text == "create";
  const bool temporary = in.accept("temporary");
  if (temporary && in.accept("macro")) return creates ? create_macro_command(in) : drop_macro_command(in);
  if (!in.accept("function")) return std::nullopt;
  if (creates) return create_function_command(in, temporary);
  command::DropFunction node{.if_exists = in.accept("if exists")};
  node.function = declared_name(in, temporary);
  in.expect_end();
  return node;
}

ScriptCommand prepare_command(std::string_view statement) {
  TokenStream in(statement);
  in.expect("prepare");
  command::Prepare node{in.name("a name")};
  in.expect("from");
  if (!grammar::at_query(in) && !in.at("(")) in.fail("a query");
  std::size_t begin = in.peek().span.begin;
  for (; in.peek().kind != TokenKind::kEnd; in.next()) {
    if (!in.at("?")) continue;
    node.parts.emplace_back(statement.substr(begin, in.peek().span.begin - begin));
    begin = in.peek().span.end;
  }
  node.parts.emplace_back(statement.substr(begin));
  return node;
}

ScriptCommand execute_command(std::string_view statement) {
  TokenStream in(statement);
  in.expect("execute");
  command::Execute node{in.name("the name of a prepared query")};
  if (in.accept("using")) node.values = in.list(grammar::expression_source);
  in.expect_end();
  return node;
}

std::optional<ScriptCommand> text_command(const std::string& name, CommandText& in) {
  using enum command::Resource::Action;
  if (name == "!") return program_command(in);
  if (name == "set") return set_command(in);
  if (name == "reset") return reset_command(in);
  if (name == "source") return source_command(in);
  if (name == "dfs") return command::Dfs{in.paths()};
  if (name == "add") return resource_command(kAdd, in);
  if (name == "list") return resource_command(kList, in);
  if (name == "delete") return resource_command(kDelete, in);
  if ((name == "quit" || name == "exit") && in.rest().empty()) return command::Quit{};
  if (name != "reload") return std::nullopt;
  const std::string what = to_lower(in.rest());
  if (what.empty() || what == "function" || what == "functions") return command::Reload{};
  throw Error(ErrorCode::kSyntax, "expected FUNCTIONS or nothing after RELOAD");
}

}  // namespace

std::optional<ScriptCommand> parse_command(std::string_view statement) {
  CommandText in(statement);
  const bool is_program = in.rest().starts_with('!');
  if (is_program) in.skip(1);
  const std::string name = is_program ? "!" : in.keyword();
  if (name == "create" || name == "drop") return function_command(statement);
  if (name == "prepare") return prepare_command(statement);
  if (name == "execute") return execute_command(statement);
  const CommandText arguments = in;
  std::optional<ScriptCommand> found = text_command(name, in);
  if (found) arguments.check_no_statements_swallowed();
  return found;
}

}  // namespace jaldi
