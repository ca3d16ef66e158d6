#include "planner/catalog/partition_search.h"

#include <algorithm>
#include <set>

#include "operators/expression/cast.h"
#include "operators/expression/evaluator.h"
#include "operators/write/partition_path.h"
#include "planner/catalog/partitions.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/string_arena.h"

namespace jaldi {
namespace {

/// Tests partitions by their names alone, a batch at a time, and parses only the values that it tests.
class NameFilter {
 public:
  NameFilter(const Schema& columns, const Expr& condition) : columns_(columns), accepts_(condition) {
    for_each_column(condition, [&](const Expr& column) { tested_.insert(column.column_id()); });
  }

  void add(std::string_view name) {
    names_.push_back(text_.copy(name));
    if (names_.size() == kBatchNames) test_names();
  }

  /// In the order in which they came.
  std::vector<std::string> finish() {
    if (!names_.empty()) test_names();
    return std::move(accepted_);
  }

 private:
  static constexpr std::size_t kBatchNames = 2048;

  static std::string_view escaped_value(std::string_view name, std::size_t column) {
    for (; column > 0; --column) name.remove_prefix(name.find('/') + 1);
    name = name.substr(0, name.find('/'));
    return name.substr(name.find('=') + 1);
  }

  /// As parse_partition_folder gives them: the default partition's name is no value of any type but text.
  Column values_of(std::size_t column) {
    const Buffer values = Buffer::of<StringRef>(names_.size());
    for (std::size_t row = 0; row < names_.size(); ++row) {
      const std::string_view value = escaped_value(names_[row].view(), column);
      values.data<StringRef>()[row] = value.find('%') == std::string_view::npos
                                          ? StringRef(value)
                                          : text_.copy(unescape_path_name(value));
    }
    const Type& type = columns_[column].type;
    const Buffer validity = make_bitmap_from(names_.size(), [&](std::size_t row) {
      return type.is_text() || values.data<StringRef>()[row].view() != kDefaultPartition;
    });
    return cast_column(Column::flat(TypeKind::kString, names_.size(),
                                    {.values = values, .validity = validity, .string_data = text_.blocks()}),
                       type);
  }

  void test_names() {
    Batch values{std::vector<Column>(columns_.size()), names_.size()};
    for (const std::size_t column : tested_) values.columns[column] = values_of(column);
    for (const RowId row : accepts_.select(values)) accepted_.emplace_back(names_[row].view());
    names_.clear();
    text_ = {};
  }

  const Schema& columns_;
  Predicate accepts_;
  std::set<std::size_t> tested_;
  StringArena text_;
  std::vector<StringRef> names_;
  std::vector<std::string> accepted_;
};

}  // namespace

std::vector<Partition> find_partitions(Catalog& catalog, const Table& table, const Expr& condition) {
  if (condition == Expr::boolean(true)) return typed_partitions(table, catalog.partitions(table));
  NameFilter filter(table.partition_columns, condition);
  catalog.partitions(table, {.accepts = [&](std::string_view name) {
                       filter.add(name);
                       return false;
                     }});
  const std::vector<std::string> names = filter.finish();
  if (names.empty()) return {};
  const std::string prefix(names.front().begin(), std::ranges::mismatch(names.front(), names.back()).in1);
  const auto is_accepted = [&](std::string_view name) {
    return std::ranges::binary_search(names, name, std::less<>());
  };
  return typed_partitions(table, catalog.partitions(table, {prefix, is_accepted}));
}

Batch partition_batch(const Table& table, std::span<const Partition> partitions) {
  Batch values{.rows = partitions.size()};
  for (const Field& field : table.partition_columns) {
    ColumnBuilder builder(field.type, partitions.size());
    for (const Partition& partition : partitions)
      builder.append_value(partition.values[values.columns.size()]);
    values.columns.push_back(builder.build());
  }
  return values;
}

std::vector<Partition> select_partitions(const Table& table, std::span<const Partition> partitions,
                                         const Expr& condition) {
  if (partitions.empty()) return {};
  const Batch values = partition_batch(table, partitions);
  Predicate accepts(condition);
  std::vector<Partition> kept;
  for (const RowId row : accepts.select(values)) kept.push_back(partitions[row]);
  return kept;
}

}  // namespace jaldi
