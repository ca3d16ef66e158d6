#pragma once

#include <functional>
#include <optional>

#include "planner/binder/sql_expression.h"
#include "planner/dag_file/dag_walk.h"

namespace jaldi {

/// The columns that a scan's filters are over.
Schema scanned_columns(const proto::Scan& scan);
/// The columns that a join's condition is over.
Schema paired_columns(const proto::HashJoin& join, const StageContext& context);

/// What a step wants of one of its expressions.
struct ExpressionSlot {
  enum class Role {
    kValue,
    kColumn,   ///< It yields a column, and so has a name.
    kMeasure,  ///< So does this, a call of an aggregate function.
  };

  const Schema& input;
  Role role = Role::kValue;
  /// The type to which it is cast.
  std::optional<Type> type;
  SqlInput sql_input{input};
};

using ExpressionVisit = std::function<void(proto::Expression&, const ExpressionSlot&)>;

/// Visits the expressions of `step`, which is the one at `site` or a copy, and places errors at them.
/// Those of a FINAL aggregate are over its PARTIAL's input, and are left out if that is not known.
void for_each_expression(proto::Step& step, const StepSite& site, const ExpressionVisit& visit);
/// The same for `edge`, which is the one at `index` or a copy, once `walk` has run.
void for_each_expression(proto::DagFile::Edge& edge, int index, const DagWalk& walk,
                         const ExpressionVisit& visit);

}  // namespace jaldi
