#pragma once

#include <bitset>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "planner/plan/columns.h"

namespace jaldi {

/// A tree of joins taken apart into relations and predicates, which can be put together in any legal order.
/// The right input of a left, semi, anti or mark join is a relation too, but it can only be attached, alone
/// and with its own condition, to relations that hold all that the condition names.
class JoinGraph {
 public:
  static constexpr std::size_t kMaxRelations = 256;
  using Relations = std::bitset<kMaxRelations>;

  struct Tree {
    Relations relations;
    Plan plan;
  };

  static bool is_reorderable(const Plan& plan);

  /// `prepare` is applied to each relation.
  JoinGraph(const Plan& root, const std::function<Plan(const Plan&)>& prepare);

  [[nodiscard]] std::vector<Tree> leaves() const;

  enum class Link {
    kIllegal,
    kCross,
    kCondition,  ///< Without an equality, so that each pair of rows is tested.
    kKeys,
  };
  [[nodiscard]] Link link(const Relations& first, const Relations& second) const;
  [[nodiscard]] Tree join(const Tree& first, const Tree& second) const;

 private:
  struct Relation {
    Plan plan;
    std::optional<plan::Join> attachment;
    Relations required;
  };
  struct Predicate {
    Expr term;
    Relations relations;
    /// Of each side, if it is an equality.
    Relations left;
    Relations right;
  };
  /// Columns that are all equal.
  struct Equivalence {
    std::vector<Expr> columns;
    Relations relations;
  };

  void collect(const Plan& plan, std::size_t room, std::vector<Expr>& terms);
  void add_relation(const Plan& plan, std::optional<plan::Join> attachment);
  void add_term(const Expr& term);
  void equate(const Expr& first, const Expr& second);
  [[nodiscard]] Relations relations_of(const Expr& expr) const;
  /// The relation, if the set is just one that has to be attached.
  [[nodiscard]] const Relation* lone_attachment(const Relations& set) const;
  [[nodiscard]] std::vector<Expr> terms_between(const Relations& first, const Relations& second) const;

  std::size_t root_hints_;
  std::vector<Relation> relations_;
  Relations attachments_;
  std::unordered_map<ColumnId, std::size_t> relation_of_column_;
  std::vector<Predicate> predicates_;
  std::vector<Equivalence> equivalences_;
};

}  // namespace jaldi
