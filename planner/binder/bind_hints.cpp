#include <algorithm>
#include <map>

#include "planner/binder/scope.h"
#include "planner/plan/join_hints.h"
#include "runtime/setting_names.h"

namespace jaldi::binding {
namespace {

using HintKind = JoinHint::Kind;

constexpr std::pair<std::string_view, HintKind> kJoinHintNames[] = {
    {"mapjoin", HintKind::kBroadcast},        {"broadcast", HintKind::kBroadcast},
    {"broadcastjoin", HintKind::kBroadcast},  {"merge", HintKind::kMerge},
    {"shuffle_merge", HintKind::kMerge},      {"mergejoin", HintKind::kMerge},
    {"shuffle_hash", HintKind::kShuffleHash}, {"shuffle_replicate_nl", HintKind::kNestedLoop},
    {"streamtable", HintKind::kStream}};

class HintBinder {
 public:
  HintBinder(const ast::From* from, Plan plan, const Environment& environment)
      : environment_(environment), plan_(std::move(plan)) {
    if (from) add_tables(*from);
  }

  void add(const ast::Hint& hint) {
    if (hint.name.empty()) return warn("this hint is not of the form NAME(table, ...)", hint.span);
    const auto* known =
        std::ranges::find(kJoinHintNames, hint.name, [](const auto& row) { return row.first; });
    if (known == std::end(kJoinHintNames)) {
      std::vector<std::string> names;
      for (const auto& [name, kind] : kJoinHintNames) names.emplace_back(name);
      return warn("the hint " + to_upper(hint.name) + " is unknown, and has no effect", hint.span,
                  suggest_closest(hint.name, names));
    }
    if (hint.name == "mapjoin" && environment_.context->settings.get(settings::kIgnoreMapJoinHint)) return;
    if (hint.arguments.empty()) attach(known->second, to_upper(hint.name), hint.span, plan_);
    for (const ast::Identifier& table : hint.arguments) add(known->second, hint.name, table);
  }

  Plan hinted_plan() { return hints_.empty() ? plan_ : with_hints(plan_, {}); }

 private:
  void add_tables(const ast::From& from) {
    add_table(from.first);
    for (const ast::Join& join : from.joins) add_table(join.right);
  }

  void add_table(const ast::TableReference& reference) {
    const auto* joins = std::get_if<std::shared_ptr<const ast::From>>(&reference.source);
    if (joins && !reference.alias) return add_tables(**joins);
    const Plan& plan = environment_.statement.bound_tables.at(&reference);
    const auto* table = std::get_if<ast::TableName>(&reference.source);
    if (reference.alias) tables_[reference.alias->text] = plan;
    if (!table) return;
    tables_.emplace(table->name, plan);
    tables_.emplace((table->database.empty() ? environment_.database : table->database) + "." + table->name,
                    plan);
  }

  void add(HintKind kind, const std::string& name, const ast::Identifier& table) {
    const std::string text = to_upper(name) + "(" + table.text + ")";
    if (const auto found = tables_.find(table.text); found != tables_.end())
      return attach(kind, text, table.span, found->second);
    // Hive's way to ask for no map join.
    if (name == "mapjoin" && table.text == "none") {
      const JoinHint shuffle{HintKind::kShuffleHash, [](const std::string& /*reason*/) {}};
      for (const auto& [spelling, plan] : tables_)
        hints_[plan.identity()].push_back(std::make_shared<const JoinHint>(shuffle));
      return;
    }
    std::vector<std::string> names;
    for (const auto& [spelling, plan] : tables_) names.push_back(spelling);
    warn("the hint " + text + " has no effect: FROM has no table of that name", table.span,
         suggest_closest(table.text, names));
  }

  void attach(HintKind kind, const std::string& text, Span span, const Plan& input) {
    const auto refuse = [warn = environment_.context->warn, text,
                         place = place(span)](const std::string& reason) {
      warn(Error(ErrorCode::kInvalid, "the hint " + text + " has no effect: " + reason, place));
    };
    if (!reads_table(input)) return refuse("it concerns no table");
    hints_[input.identity()].push_back(std::make_shared<const JoinHint>(kind, refuse));
  }

  static bool reads_table(const Plan& plan) {
    return plan.as<plan::Scan>() || std::ranges::any_of(plan.inputs(), reads_table);
  }

  Plan with_hints(const Plan& plan, JoinHints hints) {
    if (const auto own = hints_.find(plan.identity()); own != hints_.end())
      std::ranges::copy(own->second, std::back_inserter(hints));
    Plan::Node node = plan.node();
    if (auto* scan = std::get_if<plan::Scan>(&node))
      std::ranges::copy(hints, std::back_inserter(scan->hints));
    std::vector<Plan> inputs;
    for (const Plan& input : plan.inputs()) inputs.push_back(with_hints(input, hints));
    return environment_.statement.make(std::move(node), std::move(inputs));
  }

  /// A view's text is not what is shown.
  [[nodiscard]] std::optional<Span> place(Span span) const {
    return environment_.open_views.empty() ? std::optional(span) : std::nullopt;
  }

  void warn(const std::string& message, Span span, const std::string& advice = {}) const {
    environment_.context->warn(Error(ErrorCode::kInvalid, message, place(span), advice));
  }

  const Environment& environment_;
  Plan plan_;
  std::map<std::string, Plan> tables_;
  std::unordered_map<const void*, JoinHints> hints_;
};

}  // namespace

Plan bind_hints(const ast::Select& select, Plan from, const Environment& environment) {
  if (select.hints.empty() || !environment.context) return from;
  HintBinder binder(select.from ? &*select.from : nullptr, std::move(from), environment);
  for (const ast::Hint& hint : select.hints) binder.add(hint);
  return binder.hinted_plan();
}

}  // namespace jaldi::binding
