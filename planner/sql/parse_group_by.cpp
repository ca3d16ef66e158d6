#include <algorithm>

#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

using GroupingSets = std::vector<ast::GroupingSet>;

/// Each set of `first` together with each of `second`.
GroupingSets combinations(const GroupingSets& first, const GroupingSets& second, Span span) {
  kGroupingSetLimit.check(first.size() * second.size(), span);
  GroupingSets sets;
  for (const ast::GroupingSet& head : first) {
    for (const ast::GroupingSet& tail : second)
      std::ranges::copy(tail, std::back_inserter(sets.emplace_back(head)));
  }
  return sets;
}

GroupingSets rollup_of(const GroupingSets& units, Span span) {
  kGroupingSetLimit.check(units.size(), span);
  GroupingSets sets(1);
  for (const ast::GroupingSet& unit : units)
    sets.push_back(combinations({sets.back()}, {unit}, span).front());
  std::ranges::reverse(sets);
  return sets;
}

GroupingSets cube_of(const GroupingSets& units, Span span) {
  GroupingSets sets(1);
  for (const ast::GroupingSet& unit : units) sets = combinations(sets, {unit, {}}, span);
  return sets;
}

class GroupByParser {
 public:
  explicit GroupByParser(TokenStream& in) : in_(in), start_(in.peek().span) {}

  ast::GroupBy parse() && {
    const std::vector<GroupingSets> elements = in_.list([&](TokenStream&) { return element(); });
    if (has_sets_) {
      node_.sets.resize(1);
      for (const GroupingSets& sets : elements) node_.sets = combinations(node_.sets, sets, span());
    } else if (in_.accept("with rollup")) {
      node_.sets = rollup_of(each_key(), span());
    } else if (in_.accept("with cube")) {
      node_.sets = cube_of(each_key(), span());
    } else if (in_.at("grouping sets")) {
      node_.sets = element();
    }
    return std::move(node_);
  }

 private:
  [[nodiscard]] Span span() const { return in_.span_from(start_); }

  [[nodiscard]] GroupingSets each_key() const {
    GroupingSets units;
    for (std::size_t key = 0; key < node_.keys.size(); ++key) units.push_back({key});
    return units;
  }

  /// "a", "(a, b)" or "()". The binder finds out which keys are repeats.
  ast::GroupingSet unit() {
    if (in_.accept("( )")) return {};
    ast::Expression key = expression(in_);
    ast::GroupingSet positions;
    for (ast::Expression& member : key.as<ast::Row>() ? std::span(key.operands) : std::span(&key, 1)) {
      positions.push_back(node_.keys.size());
      node_.keys.push_back(std::move(member));
    }
    return positions;
  }

  GroupingSets element() {
    if (!in_.at_any({"rollup (", "cube (", "grouping sets"})) return {unit()};
    has_sets_ = true;
    const auto units = [&] { return in_.parenthesised_list([&](TokenStream&) { return unit(); }); };
    if (in_.accept("rollup")) return rollup_of(units(), start_);
    if (in_.accept("cube")) return cube_of(units(), start_);
    in_.expect("grouping sets");
    const NestingLevel level = in_.nest();
    GroupingSets sets;
    in_.expect("(");
    do {
      std::ranges::move(element(), std::back_inserter(sets));
      kGroupingSetLimit.check(sets.size(), span());
    } while (in_.accept(","));
    in_.expect(")");
    return sets;
  }

  TokenStream& in_;
  Span start_;
  ast::GroupBy node_;
  bool has_sets_ = false;
};

}  // namespace

ast::GroupBy group_by(TokenStream& in) { return GroupByParser(in).parse(); }

}  // namespace jaldi::grammar
