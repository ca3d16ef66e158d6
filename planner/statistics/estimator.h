#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "planner/plan/join_keys.h"
#include "planner/statistics/table_files.h"

namespace jaldi {

/// Guesses the sizes of plans from file footers, which it reads only when first asked. For planning only.
class Estimator {
 public:
  Estimator(FileSystem& files, const FunctionRegistry& functions) : files_(files), functions_(functions) {}

  /// At least 1.
  double rows(const Plan& plan);
  /// Of an expression over the plan's output.
  ColumnEstimate values(const Plan& plan, const Expr& expr);

  TableFiles& files_of(const plan::Scan& scan);

 private:
  struct Known {
    /// Keeps its identity from being used again.
    Plan plan;
    std::optional<double> rows;
    std::unordered_map<ColumnId, ColumnEstimate> columns;
  };

  double count_rows(const Plan& plan);
  double filter_rows(const Plan& input, const Expr& condition);
  double group_rows(const Plan& input, const plan::Aggregate& aggregate);
  double join_rows(const Plan& plan);
  /// The number of values that the keys range over on either side, and the share of the left's that match.
  std::pair<double, double> key_overlap(const Plan& plan, const std::vector<EquiKey>& keys);

  ColumnEstimate column(const Plan& plan, ColumnId id);
  ColumnEstimate trace_column(const Plan& plan, ColumnId id);
  ColumnEstimate filtered_column(const Plan& plan, ColumnId id);
  ColumnEstimate joined_column(const Plan& plan, ColumnId id);
  ColumnEstimate united_column(const Plan& plan, ColumnId id);

  FileSystem& files_;
  const FunctionRegistry& functions_;
  std::map<std::tuple<std::string, std::string, const void*>, TableFiles> tables_;
  std::unordered_map<const void*, Known> known_;
};

}  // namespace jaldi
