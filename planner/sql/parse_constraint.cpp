#include "planner/sql/definition_grammar.h"

namespace jaldi::grammar {
namespace {

std::vector<std::string> constrained_columns(TokenStream& in) {
  std::vector<std::string> names;
  for (const ast::Identifier& name : column_names(in)) names.push_back(name.text);
  return names;
}

void references(TokenStream& in, Constraint& constraint) {
  in.expect("references");
  const ast::TableName parent = table_name(in);
  constraint.kind = Constraint::Kind::kForeignKey;
  constraint.parent_database = parent.database;
  constraint.parent_table = parent.name;
  constraint.parent_columns = constrained_columns(in);
}

void default_clause(TokenStream& in, Constraint& constraint) {
  const Span start = in.peek().span;
  in.accept_any({"-", "+"});
  primary(in);
  constraint.kind = Constraint::Kind::kDefault;
  constraint.expression = in.source(in.span_from(start));
}

/// Hive takes it without parentheses too.
void check_clause(TokenStream& in, Constraint& constraint) {
  const bool is_enclosed = in.accept("(");
  constraint.kind = Constraint::Kind::kCheck;
  constraint.expression = expression_source(in).value;
  if (is_enclosed) in.expect(")");
}

ast::ConstraintDefinition with_options(TokenStream& in, Span start, Constraint constraint) {
  const bool is_key = constraint.kind < Constraint::Kind::kNotNull;
  constraint.enabled = !in.accept_any({"disable", "not enforced"});
  if (constraint.enabled) in.accept_any({"enable", "enforced"});
  if (constraint.enabled && is_key) {
    throw Error(ErrorCode::kUnsupported, "enforcing a key is not supported", in.span_from(start),
                "write DISABLE after it");
  }
  in.refuse({"validate"});
  in.accept("novalidate");
  constraint.relied_on = in.accept("rely") || (!in.accept("norely") && constraint.enabled);
  return {std::move(constraint), in.span_from(start)};
}

Constraint named_constraint(TokenStream& in) {
  return {.name = in.accept("constraint") ? in.name("a constraint's name").text : ""};
}

}  // namespace

bool at_table_constraint(const TokenStream& in) {
  return in.at_any({"constraint", "primary key", "foreign key", "unique (", "check ("});
}

ast::ConstraintDefinition table_constraint(TokenStream& in) {
  const Span start = in.peek().span;
  Constraint constraint = named_constraint(in);
  if (in.accept("check")) {
    check_clause(in, constraint);
  } else if (in.accept("foreign key")) {
    constraint.columns = constrained_columns(in);
    references(in, constraint);
  } else {
    constraint.kind = in.at("unique") ? Constraint::Kind::kUnique : Constraint::Kind::kPrimaryKey;
    if (!in.accept_any({"unique", "primary key"})) in.fail("PRIMARY KEY, FOREIGN KEY, UNIQUE or CHECK");
    constraint.columns = constrained_columns(in);
  }
  return with_options(in, start, std::move(constraint));
}

void column_constraints(TokenStream& in, const std::string& column,
                        std::vector<ast::ConstraintDefinition>& out) {
  while (in.at_any({"constraint", "not null", "default", "check", "primary key", "unique", "references"})) {
    const Span start = in.peek().span;
    Constraint constraint = named_constraint(in);
    constraint.columns = {column};
    if (in.accept("default")) {
      default_clause(in, constraint);
    } else if (in.accept("check")) {
      check_clause(in, constraint);
    } else if (in.at("references")) {
      references(in, constraint);
    } else if (in.accept("primary key")) {
      constraint.kind = Constraint::Kind::kPrimaryKey;
    } else if (in.accept("unique")) {
      constraint.kind = Constraint::Kind::kUnique;
    } else {
      in.expect("not null");
    }
    out.push_back(with_options(in, start, std::move(constraint)));
  }
}

}  // namespace jaldi::grammar
