// Aggregates over the same tables and joins, but with filters of their own, become one: it reads the rows
// that any of them wants, and groups by their keys and by which filters a row passes. Each of the original
// aggregates then merges the groups that are its own.

#include <algorithm>
#include <map>

#include "operators/expression/logic.h"
#include "planner/optimizer/join_block.h"
#include "planner/optimizer/predicates.h"
#include "planner/optimizer/rules.h"
#include "planner/optimizer/simplify_logic.h"
#include "planner/optimizer/split_measures.h"
#include "planner/plan/rewrite.h"
#include "planner/plan/scan_kind.h"

namespace jaldi {
namespace {

// Each filter is evaluated for every row that any passes, and each member gets a copy of the whole.
constexpr std::size_t kMostMembers = 32;
// Merging a group costs about as much as scanning so many rows.
constexpr double kRowsPerGroup = 20;

/// An aggregate whose expressions name its family's columns.
struct Member {
  Plan original;
  plan::Aggregate aggregate;
  std::vector<Expr> filter;
};

/// The aggregates over one list of tables, with one column for each that any of them reads.
struct Family {
  std::vector<plan::Scan> scans;
  /// By the equalities that join the tables.
  std::map<std::set<std::pair<ColumnId, ColumnId>>, std::vector<Member>> members;
};

std::vector<plan::Measure> plain_measures(const plan::Aggregate& aggregate) {
  std::vector<plan::Measure> plain = aggregate.measures;
  std::erase_if(plain, [](const plan::Measure& measure) { return measure.distinct; });
  return plain;
}

// Its keys and arguments will be computed for the other members' rows too.
bool suits_any_rows(const plan::Aggregate& aggregate) {
  return std::ranges::all_of(aggregate.keys, is_harmless, &plan::Assignment::value) &&
         std::ranges::all_of(aggregate.measures, [](const plan::Measure& measure) {
           return std::ranges::all_of(measure.call.arguments, is_harmless);
         });
}

class Fusion {
 public:
  Fusion(const Family& family, const std::vector<Member>& members, RuleContext& context)
      : family_(family), members_(members), context_(context), columns_(context.columns) {}

  /// Adds a plan for each member, by its identity, unless fusing them does not pay.
  void add_replacements(std::map<const void*, Plan>& replacements) {
    std::vector<Expr> filters;
    std::vector<plan::Measure> plain;
    for (const Member& member : members_) {
      filters.push_back(make_and(member.filter));
      std::ranges::move(plain_measures(member.aggregate), std::back_inserter(plain));
    }
    const SplitMeasures split = split_measures(plain, columns_).value();
    const Expr wanted = simplified_condition(make_or(filters));
    shared_terms_ = split_and(wanted);
    std::vector<Upper> uppers;
    for (const Member& member : members_) uppers.push_back(upper_for(member, split));
    lower_.measures = split.lower;
    const Plan fused = push_filters(Plan(lower_, {with_filter(joined_scans(), {wanted})}), context_);
    if (!pays(fused)) return;
    const Plan shared(plan::Shared{columns_.add("fused", TypeKind::kVoid), fused.outputs()}, {fused});
    for (std::size_t i = 0; i < members_.size(); ++i)
      replacements[members_[i].original.identity()] = merge_own_groups(shared, uppers[i]);
  }

 private:
  struct Upper {
    std::vector<Expr> filter;
    plan::Aggregate aggregate;
    std::vector<plan::Assignment> results;
  };

  Expr lower_key(const Expr& value) {
    auto key = std::ranges::find(lower_.keys, value, &plan::Assignment::value);
    if (key == lower_.keys.end()) {
      const std::string name = value.is_column() ? columns_.name(value.column_id()) : "fused";
      key = lower_.keys.insert(key, {columns_.add(name, value.type()), value});
    }
    return columns_.reference(key->id);
  }

  Upper upper_for(const Member& member, const SplitMeasures& split) {
    Upper upper{.aggregate = {.measures = split.upper}};
    std::vector<Expr> own = member.filter;
    std::erase_if(own, [&](const Expr& term) { return std::ranges::count(shared_terms_, term) > 0; });
    // A CASE need not tell FALSE from NULL, which is quicker and makes fewer groups.
    const Expr passes = make_call(calls::kCase, {make_and(own), Expr::boolean(true), Expr::boolean(false)});
    if (!own.empty()) upper.filter.push_back(lower_key(passes));
    for (const auto& [id, value] : member.aggregate.keys)
      upper.aggregate.keys.push_back({id, lower_key(value)});
    for (plan::Measure measure : member.aggregate.measures) {
      if (measure.distinct) {
        for (Expr& argument : measure.call.arguments) argument = lower_key(argument);
        upper.aggregate.measures.push_back(std::move(measure));
      } else {
        upper.results.push_back(*std::ranges::find(split.results, measure.id, &plan::Assignment::id));
      }
    }
    return upper;
  }

  [[nodiscard]] Plan joined_scans() const {
    Plan joined(family_.scans.front());
    for (const plan::Scan& scan : std::span(family_.scans).subspan(1))
      joined = make_join(plan::JoinType::kInner, joined, Plan(scan), {});
    return joined;
  }

  bool pays(const Plan& fused) {
    double scanned = 0;
    for (const plan::Scan& scan : family_.scans) scanned += context_.estimator.files_of(scan).rows();
    // The filters are taken to exclude or imply one another, as those of a report's columns do.
    plan::Aggregate by_values{lower_.keys};
    std::erase_if(by_values.keys, [](const auto& key) { return key.value.type() == TypeKind::kBoolean; });
    const double groups = context_.estimator.rows(Plan(std::move(by_values), fused.inputs()));
    return scanned >= kLeastSharedRows && groups * kRowsPerGroup <= scanned;
  }

  Plan merge_own_groups(const Plan& shared, const Upper& upper) {
    // All but the member's own columns are defined by the other members too.
    ColumnMap renamed;
    for (const plan::Assignment& key : upper.aggregate.keys) renamed[key.id] = key.id;
    for (const plan::Assignment& result : upper.results) renamed[result.id] = result.id;
    for (const plan::Measure& measure : upper.aggregate.measures) {
      if (measure.distinct) renamed[measure.id] = measure.id;
    }
    const Plan own = with_filter(shared, upper.filter);
    const Plan merged = has_one_row_a_group(upper) ? with_columns(own, results_of_one_row(upper.aggregate))
                                                   : Plan(upper.aggregate, {own});
    return copy_with_new_columns(with_columns(merged, upper.results), columns_, renamed);
  }

  [[nodiscard]] bool has_one_row_a_group(const Upper& upper) const {
    const auto is_fixed = [&](const plan::Assignment& key) {
      const Expr value = columns_.reference(key.id);
      return std::ranges::count(upper.aggregate.keys, value, &plan::Assignment::value) > 0 ||
             std::ranges::count(upper.filter, value) > 0;
    };
    return !upper.aggregate.keys.empty() && std::ranges::all_of(lower_.keys, is_fixed) &&
           std::ranges::none_of(upper.aggregate.measures, &plan::Measure::distinct);
  }

  /// Its measures are those that merge: sums, extremes and any_value.
  static std::vector<plan::Assignment> results_of_one_row(const plan::Aggregate& aggregate) {
    std::vector<plan::Assignment> results = aggregate.keys;
    for (const plan::Measure& measure : aggregate.measures)
      results.push_back({measure.id, make_cast(measure.call.arguments[0], measure.call.type)});
    return results;
  }

  const Family& family_;
  const std::vector<Member>& members_;
  RuleContext& context_;
  ColumnTable& columns_;
  std::vector<Expr> shared_terms_;
  plan::Aggregate lower_;
};

class FamilyFinder {
 public:
  explicit FamilyFinder(ColumnTable& columns) : columns_(columns) {}

  void visit(const Plan& plan) {
    if (plan.as<plan::Shared>()) return;
    const auto* aggregate = plan.as<plan::Aggregate>();
    if (aggregate && is_deterministic(plan.node()) && split_measures(plain_measures(*aggregate), columns_)) {
      if (const auto block = JoinBlock::of(plan.input())) return add(plan, *block);
    }
    for (const Plan& input : plan.inputs()) visit(input);
  }

  std::map<std::vector<ScanKind>, Family> families;

 private:
  void add(const Plan& plan, const JoinBlock& block) {
    std::vector<ScanKind> kinds;
    for (const Plan& scan : block.scans) kinds.push_back(kind_of(*scan.as<plan::Scan>()));
    Family& family = families[kinds];
    const ColumnMap renamed = adopt_columns(block, family);
    const auto translate = [&](const Expr& expr) { return rename_columns(block.over_scans(expr), renamed); };
    Member member{plan, std::get<plan::Aggregate>(map_expressions(plan.node(), translate))};
    if (!suits_any_rows(member.aggregate)) return;
    std::set<std::pair<ColumnId, ColumnId>> equalities;
    for (Expr term : block.terms) {
      term = translate(term);
      if (equates_columns(term)) {
        const std::pair<ColumnId, ColumnId> ids =
            std::minmax({term.arguments()[0].column_id(), term.arguments()[1].column_id()});
        equalities.insert(ids);
        term = term.with_arguments({columns_.reference(ids.first), columns_.reference(ids.second)});
      }
      member.filter.push_back(term);
    }
    std::vector<Member>& members = family.members[equalities];
    if (members.size() < kMostMembers) members.push_back(std::move(member));
  }

  ColumnMap adopt_columns(const JoinBlock& block, Family& family) {
    ColumnMap renamed;
    for (std::size_t i = 0; i < block.scans.size(); ++i) {
      const plan::Scan& scan = *block.scans[i].as<plan::Scan>();
      if (i == family.scans.size()) family.scans.emplace_back(scan).columns.clear();
      std::vector<plan::Scan::Column>& known = family.scans[i].columns;
      for (const auto& [id, position] : scan.columns) {
        auto same = std::ranges::find(known, position, &plan::Scan::Column::position);
        if (same == known.end())
          same = known.insert(same, {columns_.add(columns_.name(id), columns_.type(id)), position});
        renamed[id] = same->id;
      }
    }
    return renamed;
  }

  ColumnTable& columns_;
};

Plan fuse(const Plan& plan, RuleContext& context);

// What lies under a Shared node stands several times in the plan, so it is fused only with itself.
Plan replace(const Plan& plan, const std::map<const void*, Plan>& replacements, RuleContext& context) {
  if (const auto found = replacements.find(plan.identity()); found != replacements.end())
    return found->second;
  return map_inputs(plan, [&](const Plan& input) {
    return plan.as<plan::Shared>() ? fuse(input, context) : replace(input, replacements, context);
  });
}

Plan fuse(const Plan& plan, RuleContext& context) {
  FamilyFinder finder(context.columns);
  finder.visit(plan);
  std::map<const void*, Plan> replacements;
  for (const auto& [kinds, family] : finder.families) {
    for (const auto& [equalities, members] : family.members) {
      if (members.size() > 1) Fusion(family, members, context).add_replacements(replacements);
    }
  }
  return replace(plan, replacements, context);
}

}  // namespace

Plan fuse_aggregates(const Plan& plan, RuleContext& context) {
  const Plan fused = fuse(plan, context);
  return fused.identity() == plan.identity() ? plan : prune_columns(fused, context);
}

}  // namespace jaldi
