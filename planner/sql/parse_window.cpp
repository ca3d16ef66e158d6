#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

std::optional<std::int64_t> frame_bound(TokenStream& in, std::string_view unbounded_side) {
  if (in.accept("current row")) return 0;
  if (in.accept("unbounded")) {
    in.expect(unbounded_side);
    return std::nullopt;
  }
  const auto offset = static_cast<std::int64_t>(
      std::min<std::uint64_t>(in.whole_number("a number, UNBOUNDED or CURRENT ROW"), INT64_MAX));
  if (in.accept("preceding")) return -offset;
  if (!in.accept("following")) in.fail("PRECEDING or FOLLOWING");
  return offset;
}

std::optional<ast::Over::Frame> window_frame(TokenStream& in) {
  if (!in.at_any({"rows", "range"})) return std::nullopt;
  ast::Over::Frame frame{.by_range = in.next().text == "range"};
  const bool has_end = in.accept("between");
  frame.start = frame_bound(in, "preceding");
  if (has_end) in.expect("and");
  frame.end = has_end ? frame_bound(in, "following") : 0;
  return frame;
}

bool at_window_clause(const TokenStream& in) {
  if (in.at_any({"rows", "range"})) return !in.at_any({")", "order by", "sort by", "rows", "range"}, 1);
  return in.at_any({")", "partition by", "distribute by", "cluster by", "order by", "sort by"});
}

}  // namespace

ast::Expression window_specification(TokenStream& in, Span start, ast::Expression call) {
  ast::Over over;
  std::vector<ast::Expression> operands = operands_of(std::move(call));
  if (!in.accept("(")) {
    over.base = in.name("a window");
    return make_node(in, start, std::move(over), std::move(operands));
  }
  if (!at_window_clause(in)) over.base = in.name("a window");
  if (in.accept_any({"partition by", "distribute by"}))
    std::ranges::move(key_list(in), std::back_inserter(operands));
  ast::Arrangement rest;
  if (operands.size() == 1 || in.at_any({"order by", "sort by"})) arrangement(in, rest);
  std::ranges::move(rest.distribute_by, std::back_inserter(operands));
  over.partition_keys = operands.size() - 1;
  for (ast::OrderItem& item : rest.sort_by) {
    operands.push_back(std::move(item.value));
    over.order.push_back({item.descending, item.nulls_first});
  }
  over.frame = window_frame(in);
  in.expect(")");
  return make_node(in, start, std::move(over), std::move(operands));
}

ast::NamedWindow named_window(TokenStream& in) {
  const ast::Identifier name = in.name("a window's name");
  in.expect("as");
  return {name, window_specification(in, name.span, {})};
}

}  // namespace jaldi::grammar
