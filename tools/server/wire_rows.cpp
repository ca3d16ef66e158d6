#include "tools/server/wire_rows.h"

#include <charconv>

#include "engine/display_text.h"
#include "operators/expression/value_text.h"
#include "runtime/utf8.h"
#include "tools/server/wire_types.h"

namespace jaldi {
namespace {

constexpr int kFirstProtocolWithIntervals = 7;

hs2::PlainType wire_plain_type(const Type& type, int protocol) {
  using enum TypeKind;
  const bool is_too_new =
      protocol < kFirstProtocolWithIntervals && type.kind() >= kTimestampLocalTz && !type.is_nested();
  hs2::PlainType plain;
  plain.id = wire_type(is_too_new ? kString : type.kind()).id;
  auto& qualifiers = plain.qualifiers.by_name;
  if (type.kind() == kChar || type.kind() == kVarchar)
    qualifiers["characterMaximumLength"].number = type.length();
  if (type.kind() == kDecimal) {
    qualifiers["precision"].number = type.precision();
    qualifiers["scale"].number = type.scale();
  }
  plain.__isset.qualifiers = !qualifiers.empty();
  return plain;
}

/// `value_at` is asked for the rows that are not NULL.
template <typename List, typename ValueAt>
void append_wire_values(const Column& column, List& list, ValueAt value_at) {
  const std::size_t first = list.values.size();
  list.values.resize(first + column.size());
  list.nulls.resize(list.values.size() / 8 + 1);
  for (std::size_t row = 0, at = first; row < column.size(); ++row, ++at) {
    if (column.is_null(row)) {
      list.nulls[at / 8] = static_cast<char>(list.nulls[at / 8] | 1 << at % 8);
    } else {
      list.values[at] = value_at(row);
    }
  }
}

/// As Hive does it, so that 0.1 does not arrive as 0.10000000149.
double by_shortest_digits(float value) {
  std::array<char, 32> digits{};
  double widened = value;
  std::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr, widened);
  return widened;
}

void append_wire_column(const Column& column, hs2::Values& out) {
  const auto append = [&]<typename T>(T /*native*/, auto& list) {
    append_wire_values(column, list, [view = ColumnView<T>(column)](std::size_t row) { return view[row]; });
    return true;
  };
  switch (column.type().kind()) {
    case TypeKind::kBoolean: out.__isset.booleans = append(std::int8_t(), out.booleans); return;
    case TypeKind::kTinyInt: out.__isset.tiny_ints = append(std::int8_t(), out.tiny_ints); return;
    case TypeKind::kSmallInt: out.__isset.small_ints = append(std::int16_t(), out.small_ints); return;
    case TypeKind::kInt: out.__isset.ints = append(std::int32_t(), out.ints); return;
    case TypeKind::kBigInt: out.__isset.big_ints = append(std::int64_t(), out.big_ints); return;
    case TypeKind::kDouble: out.__isset.doubles = append(double(), out.doubles); return;
    case TypeKind::kFloat:
      out.__isset.doubles = true;
      return append_wire_values(column, out.doubles, [&](std::size_t row) {
        return by_shortest_digits(ColumnView<float>(column)[row]);
      });
    case TypeKind::kBinary:
      out.__isset.binaries = true;
      return append_wire_values(column, out.binaries, [&](std::size_t row) {
        return std::string(ColumnView<StringRef>(column)[row].view());
      });
    default:
      out.__isset.texts = true;
      return append_wire_values(column, out.texts, [&](std::size_t row) {
        std::string text;
        append_display_text(column, row, text);
        return is_ascii(text) ? text : valid_utf8(text);
      });
  }
}

}  // namespace

hs2::Headings wire_headings(const Schema& schema, int protocol) {
  hs2::Headings headings;
  for (const auto& [name, type] : schema) {
    hs2::ColumnHeading& heading = headings.columns.emplace_back();
    heading.name = valid_utf8(name);
    heading.type.entries.emplace_back().plain = wire_plain_type(type, protocol);
    heading.position = static_cast<int>(headings.columns.size());
  }
  return headings;
}

hs2::Rows wire_rows(const Schema& schema, std::span<const Batch> batches) {
  hs2::Rows rows;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    hs2::Values& values = rows.columns.emplace_back();
    // Even with no rows, a column must be of some kind.
    append_wire_column(Column::constant(schema[i].type, Value(), 0), values);
    for (const Batch& batch : batches) append_wire_column(batch.columns[i], values);
  }
  return rows;
}

}  // namespace jaldi
