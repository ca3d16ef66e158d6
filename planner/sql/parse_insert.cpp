#include "planner/sql/definition_grammar.h"

namespace jaldi::grammar {
namespace {

ast::Directory directory_target(TokenStream& in) {
  ast::Directory directory{.local = in.accept("local")};
  in.expect("directory");
  directory.path = in.string("a folder");
  if (in.accept("row format")) row_format(in, directory.storage);
  if (in.accept("stored as")) stored_as(in, directory.storage);
  return directory;
}

/// All between INSERT and its query.
ast::Insert insert_target(TokenStream& in) {
  ast::Insert node{.overwrite = in.accept("overwrite")};
  if (node.overwrite && in.at_any({"local", "directory"})) {
    node.directory = directory_target(in);
    return node;
  }
  if (node.overwrite) {
    in.expect("table");
  } else {
    if (!in.accept("into")) in.fail("INTO or OVERWRITE");
    in.accept("table");
  }
  node.table = table_name(in);
  node.partition = partition_clause(in);
  node.if_not_exists = node.overwrite && in.accept("if not exists");
  if (in.at("(") && !at_parenthesised_query(in)) node.columns = column_names(in);
  return node;
}

ast::QueryPointer sharing_source(const ast::QueryPointer& query) {
  auto copy = std::make_shared<ast::Query>(*query);
  std::get<ast::Select>(copy->body).from->is_shared = true;
  return copy;
}

ast::Insert inserts_from(TokenStream& in, const ast::From& from) {
  std::vector<ast::Insert> branches;
  while (in.accept("insert")) {
    branches.push_back(insert_target(in));
    branches.back().query = query_over(in, from);
  }
  if (branches.size() > 1) {
    for (ast::Insert& branch : branches) branch.query = sharing_source(branch.query);
  }
  ast::Insert first = std::move(branches.front());
  std::ranges::move(std::span(branches).subspan(1), std::back_inserter(first.further));
  return first;
}

}  // namespace

ast::Statement query_or_insert(TokenStream& in) {
  const Span start = in.peek().span;
  std::vector<ast::CommonTable> with = with_clause(in);
  ast::Insert insert;
  if (in.accept("insert")) {
    insert = insert_target(in);
    insert.query = query(in);
  } else if (in.accept("from")) {
    ast::From from = from_clause(in);
    if (!in.at("insert")) return {query_after_from(in, start, std::move(with), std::move(from))};
    insert = inserts_from(in, from);
  } else {
    return {query_after_with(in, start, std::move(with))};
  }
  insert.with = std::move(with);
  return {std::move(insert)};
}

}  // namespace jaldi::grammar
