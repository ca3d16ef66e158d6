// collect_list and collect_set. Both skip NULLs, and keep values in the order in which they came.

#include <array>
#include <numeric>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/groups/group_table.h"
#include "operators/aggregate/kernels.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

/// Holds the values of all groups in one column, and sorts them by group when they are first read.
class CollectList : public Accumulator {
 public:
  explicit CollectList(const Type& element) : type_(Type::array(element)), builder_(element) {}

  [[nodiscard]] Type state_type() const final { return type_; }

  void add(const GroupedRows& rows, std::span<const Column> arguments) final {
    Candidates candidates;
    for (RowId row = 0; row < rows.rows; ++row) {
      if (!arguments[0].is_null(row)) candidates.add(row, rows.groups[row]);
    }
    collect(arguments[0], candidates, rows.group_count);
  }

  void merge(const GroupedRows& rows, const Column& states) final {
    const ColumnView<ListRange> lists(states);
    Candidates candidates;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (RowId i = 0; i < lists[row].size; ++i) candidates.add(lists[row].offset + i, rows.groups[row]);
    }
    collect(states.base().child(0), candidates, rows.group_count);
  }

  Column states(GroupRange range) final {
    if (!values_) sort_by_group();
    const std::uint32_t* starts = &starts_[range.first];
    Buffer lists = Buffer::of<ListRange>(range.count);
    for (std::size_t row = 0; row < range.count; ++row) {
      lists.data<ListRange>()[row] = {starts[row] - starts[0], starts[row + 1] - starts[row]};
    }
    const RowIds elements = RowIds(order_).subspan(starts[0], starts[range.count] - starts[0]);
    return Column::flat(type_, range.count,
                        {.values = std::move(lists), .children = {take(values_, elements).flatten()}});
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    // Sorting takes as much again as the owners.
    return builder_.allocated_bytes() + 2 * bytes_of(owners_) + group_count_ * sizeof(std::uint32_t);
  }

 protected:
  /// Rows of some column, each with the group that it is for.
  struct Candidates {
    std::vector<RowId> rows;
    std::vector<GroupId> groups;

    void add(RowId row, GroupId group) {
      rows.push_back(row);
      groups.push_back(group);
    }
  };

  virtual void drop_unwanted(const Column& /*values*/, Candidates& /*candidates*/) {}

 private:
  void collect(const Column& values, Candidates& candidates, std::size_t group_count) {
    group_count_ = group_count;
    if (candidates.rows.empty()) return;
    drop_unwanted(values, candidates);
    if (owners_.size() + candidates.rows.size() > INT32_MAX) {
      throw Error(ErrorCode::kLimit, "cannot collect more than 2,147,483,647 values at once");
    }
    builder_.append(values, candidates.rows);
    owners_.insert(owners_.end(), candidates.groups.begin(), candidates.groups.end());
  }

  void sort_by_group() {
    values_ = builder_.build();
    starts_.assign(group_count_ + 1, 0);
    for (const GroupId group : owners_) ++starts_[group];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    order_.resize(owners_.size());
    for (RowId row = owners_.size(); row-- > 0;) order_[--starts_[owners_[row]]] = row;
  }

  Type type_;
  std::size_t group_count_ = 0;
  ColumnBuilder builder_;
  std::vector<GroupId> owners_;

  Column values_;
  std::vector<RowId> order_;
  std::vector<std::uint32_t> starts_;
};

/// Finds repeats by grouping the pairs of group and value.
class CollectSet final : public CollectList {
 public:
  explicit CollectSet(const Type& element)
      : CollectList(element), pairs_(std::array<Type, 2>{TypeKind::kInt, element}) {}

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return CollectList::allocated_bytes() + pairs_.allocated_bytes();
  }

 private:
  void drop_unwanted(const Column& values, Candidates& candidates) override {
    const std::size_t count = candidates.rows.size();
    const std::array pair{
        Column::flat(TypeKind::kInt, count, {.values = Buffer::copy_of<GroupId>(candidates.groups)}),
        take(values, candidates.rows)};
    const std::size_t known = pairs_.size();
    const GroupId* pair_of = pairs_.find_or_add(pair, count);
    std::vector<bool> taken(pairs_.size() - known);
    Candidates fresh;
    for (std::size_t i = 0; i < count; ++i) {
      if (pair_of[i] < known || taken[pair_of[i] - known]) continue;
      taken[pair_of[i] - known] = true;
      fresh.add(candidates.rows[i], candidates.groups[i]);
    }
    candidates = std::move(fresh);
  }

  GroupTable pairs_;
};

template <typename Collect>
std::unique_ptr<Accumulator> make_collection(std::span<const Type> types) {
  return std::make_unique<Collect>(types[0]);
}

Type bind_collection(std::string_view /*name*/, std::vector<Expr>& arguments) {
  return Type::array(arguments[0].type());
}

}  // namespace

AggregateFunctions collect_functions() {
  return {
      {"collect_list", bind_collection, {make_collection<CollectList>}, nullptr, Value::list({})},
      {"collect_set", bind_collection, {make_collection<CollectSet>}, nullptr, Value::list({})},
  };
}

}  // namespace jaldi
