#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "operators/aggregate/aggregate_call.h"
#include "operators/expression/expr.h"
#include "operators/window/window_call.h"
#include "planner/catalog/table.h"

// The logical plan. A column has one id throughout a statement and is defined by exactly one node, so nodes
// can move without renumbering. A table, view or CTE that is named twice is bound twice; see Shared.

namespace jaldi {

using ColumnId = std::uint32_t;
using ColumnIds = std::vector<ColumnId>;

/// The columns of one statement.
class ColumnTable {
 public:
  /// `name` is for people, and need not be unique.
  ColumnId add(std::string name, Type type);
  /// Ids are given out in order, and this is the next.
  [[nodiscard]] ColumnId size() const { return static_cast<ColumnId>(fields_.size()); }
  void rename(ColumnId id, std::string name) { fields_[id].name = std::move(name); }
  [[nodiscard]] const std::string& name(ColumnId id) const { return fields_[id].name; }
  [[nodiscard]] Type type(ColumnId id) const { return fields_[id].type; }
  [[nodiscard]] Expr reference(ColumnId id) const { return Expr::column(id, type(id)); }

 private:
  std::vector<Field> fields_;
};

namespace proto {
class Script;
}

namespace plan {
struct Scan;
struct Values;
struct Filter;
struct Project;
struct Expand;
struct Explode;
struct Join;
struct Aggregate;
struct Sort;
struct Distribute;
struct Limit;
struct UnionAll;
struct Shared;
struct Window;
struct Script;
struct Branches;
}  // namespace plan

/// A node with its inputs. Immutable and shared, so it is cheap to copy.
class Plan {
 public:
  using Node =
      std::variant<plan::Scan, plan::Values, plan::Filter, plan::Project, plan::Expand, plan::Explode,
                   plan::Join, plan::Aggregate, plan::Sort, plan::Distribute, plan::Limit, plan::UnionAll,
                   plan::Shared, plan::Window, plan::Script, plan::Branches>;

  Plan() = default;
  explicit Plan(Node node, std::vector<Plan> inputs = {});

  [[nodiscard]] const Node& node() const;
  template <typename T>
  [[nodiscard]] const T* as() const;
  [[nodiscard]] const std::vector<Plan>& inputs() const;
  [[nodiscard]] const Plan& input(std::size_t index = 0) const { return inputs()[index]; }
  [[nodiscard]] Plan with_inputs(std::vector<Plan> inputs) const;
  /// The columns that it yields. Their order means nothing.
  [[nodiscard]] const ColumnIds& outputs() const;
  /// The same for copies of one Plan, while one of them lives.
  [[nodiscard]] const void* identity() const { return data_.get(); }

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

struct JoinHint;

namespace plan {

struct Scan {
  struct Column {
    ColumnId id;
    /// Among the table's columns, then its partition columns, and then virtual_columns().
    std::size_t position;
  };
  /// A filter above passes only rows whose bucket hash leaves this remainder.
  struct BucketSample {
    std::uint32_t remainder;
    std::uint32_t divisor;
  };
  /// Only the first splits are read, until they make up both this share of the bytes and this many.
  struct SplitSample {
    double share = 0;
    std::uint64_t bytes = 0;
  };
  std::shared_ptr<const Table> table;
  std::vector<Column> columns;
  /// If the table has partition columns: the partitions that meet a condition on their positions.
  std::function<std::vector<Partition>(const Expr&)> list_partitions;
  /// Those that the query needs, once the optimizer has chosen them.
  std::shared_ptr<const std::vector<Partition>> partitions;
  /// Those that name its table, or a subquery around it.
  std::vector<std::shared_ptr<const JoinHint>> hints;
  std::optional<BucketSample> bucket_sample;
  std::optional<SplitSample> split_sample;
};

/// Rows of expressions that name no columns. One row of no columns stands for a missing FROM.
struct Values {
  ColumnIds columns;
  std::vector<std::vector<Expr>> rows;
};

struct Filter {
  Expr condition;
};

struct Assignment {
  ColumnId id;
  Expr value;
};

/// Yields its input's columns and these new ones, which are computed from the input alone.
struct Project {
  std::vector<Assignment> columns;
};

/// Yields each row once for each projection: the input's columns, and `columns` set to its expressions.
struct Expand {
  ColumnIds columns;
  std::vector<std::vector<Expr>> projections;
};

/// Yields each row once for each element of an array or entry of a map: the input's columns, and its own.
struct Explode {
  /// An INT stands for that many elements, which have a position but no value.
  Expr list;
  /// The element, or the key and the value.
  ColumnIds columns;
  std::optional<ColumnId> position;
  /// Yields a row without elements too, once, with NULLs.
  bool outer = false;
};

enum class JoinType {
  kInner,
  kLeft,
  kFull,
  kSemi,    ///< Left rows with a match.
  kAnti,    ///< Left rows without one.
  kMark,    ///< Left rows with `mark`: whether there is a match. EXISTS and IN, in any position.
  kSingle,  ///< As kLeft, but several matches are an error. A scalar subquery.
};

constexpr bool yields_right_columns(JoinType type) {
  return type != JoinType::kSemi && type != JoinType::kAnti && type != JoinType::kMark;
}

/// Its inputs are left and right. RIGHT JOIN is kLeft with them swapped.
struct Join {
  JoinType type = JoinType::kInner;
  /// TRUE for a cross join.
  Expr condition = Expr::boolean(true);
  /// For kMark and kAnti: IN's comparison `left value = right column`, as make_call gives it. A match must
  /// satisfy it too, but a NULL from it makes the outcome unknown unless another row matches.
  Expr in_comparison;
  ColumnId mark = 0;
  /// The right input may name the left one's columns, at any depth: a subquery. Decorrelation ends this.
  bool lateral = false;
};

struct Measure {
  ColumnId id;
  AggregateCall call;
  bool distinct = false;
};

/// Yields only its keys and measures; exactly one row if it has no keys.
struct Aggregate {
  /// A key is a new column, or an input column that keeps its id.
  std::vector<Assignment> keys;
  std::vector<Measure> measures;
};

struct SortKey {
  ColumnId column;
  bool descending = false;
  bool nulls_first = false;
};

/// The order lasts through Project, Filter and Limit, to the statement's rows.
struct Sort {
  std::vector<SortKey> keys;
};

/// Sends rows that agree in `keys` to one task, and sorts each task's rows. Either list may be empty.
/// That lasts as a Sort's order does, and into an aggregate whose keys include `keys`.
struct Distribute {
  ColumnIds keys;
  std::vector<SortKey> order;
};

struct Limit {
  std::uint64_t rows = 0;
  std::uint64_t offset = 0;
};

/// Yields only `columns`, which are new.
struct UnionAll {
  ColumnIds columns;
  /// For each input, the columns that become `columns`; they have the same types.
  std::vector<ColumnIds> input_columns;
};

/// Yields only `columns` of its input. Nodes with one label have equal inputs,
/// of which only one is computed, so no rule may change what it yields for the sake of one consumer.
struct Shared {
  /// Greater than the labels beneath it.
  ColumnId label = 0;
  /// They correspond by position.
  ColumnIds columns;
  /// With fewer uses than this, the optimizer may compute each by itself.
  std::size_t required_uses = 1;
};

/// Yields its input's columns and one for each function.
struct Window {
  struct Key {
    Expr value;
    bool descending = false;
    bool nulls_first = false;

    bool operator==(const Key&) const = default;
  };
  struct Function {
    ColumnId id;
    WindowCall window;
  };

  std::vector<Expr> partition_by;
  std::vector<Key> order_by;
  std::vector<Function> functions;
  /// Set if all functions are row_number or rank, and a filter above drops the rows numbered higher.
  std::optional<std::uint64_t> wanted_rows;
};

/// Sends `sent` of each row to a program, and yields only `columns`, which are new: the lines that it prints.
/// It sees the order and the sharing out that a Sort or a Distribute beneath it gave.
struct Script {
  ColumnIds sent;
  ColumnIds columns;
  std::shared_ptr<const proto::Script> step;
};

/// The root of a multi-insert. Each input's rows go their own way, so it has all their columns but no rows.
struct Branches {};

}  // namespace plan

template <typename T>
const T* Plan::as() const {
  return std::get_if<T>(&node());
}

/// Where an INSERT or CREATE TABLE AS puts a query's rows.
struct InsertTarget {
  /// It has no name if it stands for a plain folder.
  std::shared_ptr<const Table> table;
  bool overwrite = false;
  /// The folders of the leading partition columns that the statement fixes, such as "year=2024".
  std::string static_partition;
  /// How many partition columns, after those, take their values from the rows.
  std::size_t dynamic_partition_columns = 0;
};

/// What becomes of a plan's rows.
struct PlanOutput {
  /// The result's columns, in order, repeats allowed. For a write: the table's columns and then the
  /// dynamic partition columns, with their types.
  ColumnIds outputs;
  std::vector<std::string> output_names;
  /// For the outputs that were selected by * or with their table, that table's name or alias. It may end
  /// early.
  std::vector<std::string> output_tables;
  std::optional<InsertTarget> target;
};

/// What binding a statement gives, and what is optimised and compiled.
struct BoundQuery : PlanOutput {
  ColumnTable columns;
  Plan plan;
  /// If the plan is Branches, one for each of its inputs; `outputs` then has the columns of all.
  std::vector<PlanOutput> branches;
};

}  // namespace jaldi
