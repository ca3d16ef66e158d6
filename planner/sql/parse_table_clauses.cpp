#include <array>

#include "planner/sql/definition_grammar.h"

namespace jaldi::grammar {
namespace {

/// The clauses of ROW FORMAT DELIMITED, and the SerDe properties that they set.
constexpr auto kDelimiterClauses = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"fields terminated by", "field.delim"},
    {"escaped by", "escape.delim"},
    {"collection items terminated by", "collection.delim"},
    {"map keys terminated by", "mapkey.delim"},
    {"lines terminated by", "line.delim"},
    {"null defined as", "serialization.null.format"},
});

ast::PartitionSpec::Column partition_column(TokenStream& in, bool with_comparisons) {
  ast::PartitionSpec::Column column{in.name("a column name")};
  if (with_comparisons && in.at_any({"!=", "<>", "<", "<=", ">", ">=", "like"})) {
    column.comparison = in.at("<>") ? "!=" : in.peek().text;
    in.next();
  } else if (!in.accept_any({"=", "=="})) {
    if (with_comparisons) in.fail("a comparison");
    return column;
  }
  column.value = expression(in);
  return column;
}

ast::Buckets::SortColumn sort_column(TokenStream& in) {
  ast::Buckets::SortColumn column{in.name("a column name")};
  column.descending = in.accept("desc");
  if (!column.descending) in.accept("asc");
  in.refuse({column.descending ? "nulls first" : "nulls last"}, "a bucket with NULL as its largest value");
  in.accept_any({"nulls first", "nulls last"});
  return column;
}

std::string skewed_value(TokenStream& in) {
  in.accept_any({"date", "timestamp"});
  if (in.peek().kind == TokenKind::kString) return in.string("a constant").value;
  const std::string sign = in.accept("-") ? "-" : "";
  if (in.peek().kind != TokenKind::kNumber && !in.at_any({"true", "false"})) in.fail("a constant");
  return sign + in.next().text;
}

std::vector<std::string> skewed_key(TokenStream& in) {
  return in.at("(") ? in.parenthesised_list(skewed_value) : std::vector{skewed_value(in)};
}

}  // namespace

ast::PartitionSpec partition_values(TokenStream& in, bool with_comparisons) {
  const Span start = in.peek().span;
  return {in.parenthesised_list([&](TokenStream&) { return partition_column(in, with_comparisons); }),
          in.span_from(start)};
}

ast::PartitionSpec partition_clause(TokenStream& in, bool with_comparisons) {
  const Span start = in.peek().span;
  ast::PartitionSpec spec =
      in.accept("partition") ? partition_values(in, with_comparisons) : ast::PartitionSpec();
  spec.span = in.span_from(start);
  return spec;
}

std::optional<ast::Text> location_clause(TokenStream& in) {
  return in.accept("location") ? std::optional(in.string("a path")) : std::nullopt;
}

std::optional<std::string> comment_clause(TokenStream& in) {
  return in.accept("comment") ? std::optional(in.string("a comment").value) : std::nullopt;
}

ast::Text expression_source(TokenStream& in) {
  const Span start = in.peek().span;
  expression(in);
  return {std::string(in.source(in.span_from(start))), in.span_from(start)};
}

void property_list(TokenStream& in, ast::Properties& out) {
  in.expect("(");
  do {
    const std::string key = in.string("a property's key").value;
    in.expect("=");
    out[key] = in.string("a property's value").value;
  } while (in.accept(","));
  in.expect(")");
}

ast::ColumnDefinition column_definition(TokenStream& in,
                                        std::vector<ast::ConstraintDefinition>* constraints) {
  ast::ColumnDefinition column{in.name("a column name")};
  if (!in.at_any({",", ")", "comment"})) column.type = data_type(in);
  if (constraints) column_constraints(in, column.name.text, *constraints);
  column.comment = comment_clause(in);
  return column;
}

std::vector<ast::ColumnDefinition> column_definitions(TokenStream& in,
                                                      std::vector<ast::ConstraintDefinition>* constraints) {
  std::vector<ast::ColumnDefinition> columns;
  in.expect("(");
  do {
    if (constraints && at_table_constraint(in)) {
      constraints->push_back(table_constraint(in));
    } else {
      columns.push_back(column_definition(in, constraints));
    }
  } while (in.accept(","));
  in.expect(")");
  return columns;
}

ast::Buckets clustered_by(TokenStream& in) {
  ast::Buckets node{column_names(in)};
  if (in.accept("sorted by")) node.sorted_by = in.parenthesised_list(sort_column);
  in.expect("into");
  return bucket_count(in, std::move(node));
}

ast::Buckets bucket_count(TokenStream& in, ast::Buckets buckets) {
  buckets.span = in.peek().span;
  buckets.count = in.whole_number("a number of buckets");
  in.expect("buckets");
  return buckets;
}

ast::SkewedBy skewed_by(TokenStream& in) {
  const Span start = in.peek().span;
  Skew skew;
  for (const ast::Identifier& name : column_names(in)) skew.columns.push_back(name.text);
  in.expect("on");
  skew.keys = in.parenthesised_list(skewed_key);
  // Such folders only speed a scan up, and are read like any others.
  in.accept("stored as directories");
  return {std::move(skew), in.span_from(start)};
}

void row_format(TokenStream& in, ast::StorageClauses& storage) {
  if (in.accept("serde")) return serde_clause(in, storage);
  if (!in.accept("delimited")) in.fail("DELIMITED or SERDE");
  for (const auto& [phrase, property] : kDelimiterClauses) {
    if (!in.accept(phrase)) continue;
    const ast::Text text = in.string("a delimiter");
    if (property == "line.delim" && text.value != "\n" && text.value != "10") {
      throw Error(ErrorCode::kUnsupported, "lines can only be terminated by '\\n'", text.span);
    }
    storage.serde_properties[std::string(property)] = text.value;
  }
}

void serde_clause(TokenStream& in, ast::StorageClauses& storage) {
  storage.serde = in.string("a SerDe class");
  if (in.accept("with serdeproperties")) property_list(in, storage.serde_properties);
}

void stored_as(TokenStream& in, ast::StorageClauses& storage) {
  if (in.accept("inputformat")) {
    storage.input_format = in.string("an InputFormat class");
    in.expect("outputformat");
    storage.output_format = in.string("an OutputFormat class");
    // Hive stores these two and never uses them.
    for (const char* driver : {"inputdriver", "outputdriver"}) {
      if (in.accept(driver)) in.string("a class");
    }
  } else {
    storage.format = in.name("a file format");
  }
}

}  // namespace jaldi::grammar
