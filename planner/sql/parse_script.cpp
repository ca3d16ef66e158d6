#include "planner/sql/definition_grammar.h"

namespace jaldi::grammar {
namespace {

/// The row format, and then the Java class that `keyword` names, of which only the one for lines is known.
std::optional<ast::StorageClauses> stream_format(TokenStream& in, std::string_view keyword,
                                                 std::string_view line_class) {
  std::optional<ast::StorageClauses> format;
  if (in.accept("row format")) row_format(in, format.emplace());
  if (!in.accept(keyword)) return format;
  const ast::Text name = in.string("a class name");
  if (name.value == "org.apache.hadoop.hive.ql.exec." + std::string(line_class)) return format;
  throw Error(ErrorCode::kUnsupported,
              "a script's rows can only be lines, as with " + std::string(line_class), name.span);
}

/// As in Hive, its backslashes are left for the program.
ast::Text command_text(TokenStream& in) {
  if (in.peek().kind != TokenKind::kString) in.fail("a command in quotes");
  const Span span = in.next().span;
  return {std::string(in.source({span.begin + 1, span.end - 1})), span};
}

std::vector<ast::ColumnDefinition> script_columns(TokenStream& in) {
  const bool is_enclosed = in.accept("(");
  const bool has_types = at_type(in, 1);
  std::vector<ast::ColumnDefinition> columns = in.list([&](TokenStream&) {
    return has_types ? column_definition(in, nullptr) : ast::ColumnDefinition{in.name("a column name")};
  });
  if (is_enclosed) in.expect(")");
  return columns;
}

}  // namespace

bool at_map_or_reduce(const TokenStream& in, std::size_t ahead) {
  if (!in.at_any({"map", "reduce"}, ahead)) return false;
  // Both words can be names too. Only as clauses do they lead to USING and a command.
  for (std::size_t depth = 0; in.peek(++ahead).kind != TokenKind::kEnd;) {
    if (depth == 0 && in.at("using", ahead)) return in.peek(ahead + 1).kind == TokenKind::kString;
    if (depth == 0 && in.at_any({")", "from", "select", "join", "where", "union", "insert"}, ahead)) break;
    depth += in.at("(", ahead);
    depth -= in.at(")", ahead);
  }
  return false;
}

bool script_clause(TokenStream& in, bool after_select, ast::Select& node) {
  if (after_select ? !in.at("transform (") : !in.at_any({"map", "reduce"})) return false;
  in.next();
  node.items = after_select ? in.parenthesised_list(select_value) : in.list(select_value);
  ast::Script script{.input_format = stream_format(in, "recordwriter", "TextRecordWriter")};
  in.expect("using");
  script.command = command_text(in);
  if (in.accept("as")) script.columns = script_columns(in);
  script.output_format = stream_format(in, "recordreader", "TextRecordReader");
  node.script = std::make_shared<const ast::Script>(std::move(script));
  return true;
}

}  // namespace jaldi::grammar
