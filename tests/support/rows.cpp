#include "tests/support/rows.h"

#include <algorithm>
#include <limits>

#include "runtime/columns/column_builder.h"
#include "runtime/text.h"

namespace jaldi::testing {
namespace {

std::string digits_of(Int128 number) {
  if (number == static_cast<std::int64_t>(number)) return std::to_string(static_cast<std::int64_t>(number));
  return digits_of(number / 10) + std::to_string(std::abs(static_cast<int>(number % 10)));
}

Int128 largest_value(const Type& type) {
  switch (type.kind()) {
    case TypeKind::kDecimal: return kPowersOfTen[type.precision()] - 1;
    case TypeKind::kDate: return 700'000;
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz:
    case TypeKind::kIntervalDayTime: return Int128{700'000} * kNanosPerDay;
    default: return (Int128{1} << (width_of(type.storage()) * 8 - 1)) - 1;
  }
}

Value floating_value(std::uint64_t pick) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::array special{0.0, -0.0, 1.5, std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity};
  return Value::floating(pick < special.size() ? special[pick]
                                               : static_cast<double>(pick % 100'000) / 4 - 20);
}

Value string_value(const Type& type, std::uint64_t pick) {
  std::string text = pick == 0 ? "" : std::string(pick % 3 * 9, 'x') + std::to_string(pick);
  if (type.length() > 0) text.resize(std::min<std::size_t>(text.size(), type.length()));
  return Value::string(text);
}

Value nested_value(const Type& type, std::uint64_t pick, double null_chance) {
  Random random(pick);
  std::vector<Value> members;
  if (type.kind() == TypeKind::kStruct) {
    for (const Field& field : type.fields())
      members.push_back(random_value(field.type, random, 1000, null_chance));
  } else if (type.kind() == TypeKind::kArray) {
    while (members.size() < pick % 4)
      members.push_back(random_value(type.element(), random, 1000, null_chance));
  } else if (pick % 4 != 0) {
    const Schema& entry = type.element().fields();
    members.push_back(Value::list({random_value(entry[0].type, random, 1000, 0),
                                   random_value(entry[1].type, random, 1000, null_chance)}));
  }
  return Value::list(std::move(members));
}

}  // namespace

Batch batch_of(const Schema& schema, const Rows& rows) {
  Batch batch{.rows = rows.size()};
  for (std::size_t column = 0; column < schema.size(); ++column) {
    ColumnBuilder builder(schema[column].type);
    for (const Row& row : rows) builder.append_value(row.at(column));
    batch.columns.push_back(builder.build().flatten());
  }
  return batch;
}

std::vector<Batch> batches_of(const Schema& schema, const Rows& rows, std::size_t batch_rows) {
  const Batch whole = batch_of(schema, rows);
  std::vector<Batch> batches;
  for (std::size_t first = 0; first < whole.rows; first += batch_rows) {
    batches.push_back(slice(whole, first, std::min(batch_rows, whole.rows - first)));
  }
  return batches;
}

std::vector<Value> values_of(const Column& column) {
  std::vector<Value> values;
  for (std::size_t row = 0; row < column.size(); ++row) values.push_back(column.value_at(row));
  return values;
}

Rows rows_of(const Batch& batch) {
  Rows rows(batch.rows);
  for (const Column& column : batch.columns) {
    if (column.size() != batch.rows) internal_error("a column's size is not its batch's");
    for (std::size_t row = 0; row < batch.rows; ++row) rows[row].push_back(column.value_at(row));
  }
  return rows;
}

Rows rows_of(const std::vector<Batch>& batches) {
  Rows rows;
  for (const Batch& batch : batches) std::ranges::move(rows_of(batch), std::back_inserter(rows));
  return rows;
}

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

Value random_value(const Type& type, Random& random, std::uint64_t distinct, double null_chance) {
  if (type.kind() == TypeKind::kVoid || std::bernoulli_distribution(null_chance)(random)) return {};
  const std::uint64_t pick = random() % distinct;
  if (type.kind() == TypeKind::kBoolean) return Value::boolean(pick % 2 == 1);
  if (type.is_floating()) return floating_value(pick);
  if (type.storage() == Storage::kString) return string_value(type, pick);
  if (type.is_nested()) return nested_value(type, pick, null_chance);
  const Int128 largest = largest_value(type);
  const Int128 magnitude = pick == 10 || pick == 11 ? largest : pick / 2 % largest;
  return Value::integer(pick % 2 == 0 ? magnitude : -magnitude);
}

Column reencode(const Column& column, Random& random) {
  const std::vector<Value> values = values_of(column);
  if (values.empty()) return column;
  if (std::ranges::count(values, values.front()) == std::ssize(values) && random() % 2 == 0) {
    return Column::constant(column.type(), values.front(), values.size());
  }
  std::vector<Value> entries = values;
  const bool as_dictionary = random() % 2 == 0;
  if (as_dictionary) {
    std::ranges::sort(entries);
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  }
  ColumnBuilder builder(column.type());
  for (const Value& entry : entries) builder.append_value(entry);
  Column flat = random() % 2 == 0 ? builder.build() : builder.build().flatten();
  if (!as_dictionary) return flat;
  std::vector<RowId> indices;
  for (const Value& value : values)
    indices.push_back(std::ranges::lower_bound(entries, value) - entries.begin());
  return Column::dictionary(flat, Buffer::copy_of<RowId>(indices), indices.size());
}

Batch reencode(const Batch& batch, Random& random) {
  Batch result = batch;
  for (Column& column : result.columns) column = reencode(column, random);
  return result;
}

std::string to_string(const Value& value) {
  struct Printer {
    std::string operator()(std::monostate /*null*/) const { return "NULL"; }
    std::string operator()(Int128 number) const { return digits_of(number); }
    std::string operator()(double number) const { return std::to_string(number); }
    std::string operator()(const std::string& text) const { return "'" + text + "'"; }
    std::string operator()(const std::vector<Value>& members) const {
      std::vector<std::string> parts;
      for (const Value& member : members) parts.push_back(to_string(member));
      return "[" + join(parts, ", ") + "]";
    }
  };
  return value.visit(Printer{});
}

std::string to_string(const Rows& rows) {
  constexpr std::size_t kShownRows = 30;
  std::string text = std::to_string(rows.size()) + " rows";
  for (std::size_t i = 0; i < std::min(rows.size(), kShownRows); ++i)
    text += "\n" + to_string(Value::list(rows[i]));
  return text;
}

}  // namespace jaldi::testing
