#pragma once

#include "planner/sql/grammar.h"

// The rules for statements that define, change and show tables. Each reads what follows its first words.

namespace jaldi::grammar {

// parse_create.cpp
ast::Statement create_statement(TokenStream& in);
ast::Statement drop_statement(TokenStream& in);
void view_query(TokenStream& in, ast::CreateView& view);

// parse_alter.cpp
ast::Statement alter_statement(TokenStream& in);
ast::Statement load_statement(TokenStream& in);
ast::Statement repair_statement(TokenStream& in);
ast::Statement truncate_statement(TokenStream& in);
ast::Statement analyze_statement(TokenStream& in);

// parse_insert.cpp: the whole statement.
ast::Statement query_or_insert(TokenStream& in);

// parse_show.cpp
ast::Statement show_statement(TokenStream& in);
ast::Statement describe_statement(TokenStream& in);

// parse_table_clauses.cpp
/// "(column = value, ...)"
ast::PartitionSpec partition_values(TokenStream& in, bool with_comparisons);
/// These three are empty if no such clause comes next.
ast::PartitionSpec partition_clause(TokenStream& in, bool with_comparisons = false);
std::optional<ast::Text> location_clause(TokenStream& in);
std::optional<std::string> comment_clause(TokenStream& in);
/// An expression, as it was written.
ast::Text expression_source(TokenStream& in);
/// "('key'='value', ...)"
void property_list(TokenStream& in, ast::Properties& out);
/// The column may have constraints only if there is a list to add them to.
ast::ColumnDefinition column_definition(TokenStream& in, std::vector<ast::ConstraintDefinition>* constraints);
std::vector<ast::ColumnDefinition> column_definitions(TokenStream& in,
                                                      std::vector<ast::ConstraintDefinition>* constraints);
ast::Buckets clustered_by(TokenStream& in);
/// "n BUCKETS"
ast::Buckets bucket_count(TokenStream& in, ast::Buckets buckets = {});
ast::SkewedBy skewed_by(TokenStream& in);
void row_format(TokenStream& in, ast::StorageClauses& storage);
void serde_clause(TokenStream& in, ast::StorageClauses& storage);
void stored_as(TokenStream& in, ast::StorageClauses& storage);

// parse_constraint.cpp
bool at_table_constraint(const TokenStream& in);
ast::ConstraintDefinition table_constraint(TokenStream& in);
void column_constraints(TokenStream& in, const std::string& column,
                        std::vector<ast::ConstraintDefinition>& out);

}  // namespace jaldi::grammar
