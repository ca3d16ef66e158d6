#include "tests/operators/orc/orc_oracle.h"

#include "operators/formats/orc/orc_types.h"
#include "runtime/types/time_zone.h"
#include "runtime/utf8.h"

namespace jaldi::testing {
namespace {

using Vector = orc::ColumnVectorBatch;

template <typename Derived>
Derived& as(Vector& vector) {
  return dynamic_cast<Derived&>(vector);
}

Value value_at(const orc::Type& type, Vector& vector, std::size_t row);

Value nested_at(const orc::Type& type, Vector& vector, std::size_t row) {
  Row members;
  if (type.getKind() == orc::LIST) {
    auto& lists = as<orc::ListVectorBatch>(vector);
    for (auto i = lists.offsets[row]; i < lists.offsets[row + 1]; ++i)
      members.push_back(value_at(*type.getSubtype(0), *lists.elements, i));
  } else if (type.getKind() == orc::MAP) {
    auto& maps = as<orc::MapVectorBatch>(vector);
    for (auto i = maps.offsets[row]; i < maps.offsets[row + 1]; ++i) {
      members.push_back(Value::list(
          {value_at(*type.getSubtype(0), *maps.keys, i), value_at(*type.getSubtype(1), *maps.elements, i)}));
    }
  } else if (type.getKind() == orc::UNION) {
    auto& unions = as<orc::UnionVectorBatch>(vector);
    const std::size_t tag = unions.tags[row];
    members.resize(1 + type.getSubtypeCount());
    members[0] = Value::integer(tag);
    members.at(1 + tag) = value_at(*type.getSubtype(tag), *unions.children[tag], unions.offsets[row]);
  } else {
    for (Vector* field : as<orc::StructVectorBatch>(vector).fields)
      members.push_back(value_at(*type.getSubtype(members.size()), *field, row));
  }
  return Value::list(std::move(members));
}

Value value_at(const orc::Type& type, Vector& vector, std::size_t row) {
  if (vector.hasNulls && vector.notNull[row] == 0) return {};
  if (auto* longs = dynamic_cast<orc::LongVectorBatch*>(&vector)) {
    const std::int64_t value = longs->data[row];
    if (type.getKind() == orc::SHORT) return Value::integer(static_cast<std::int16_t>(value));
    return Value::integer(type.getKind() == orc::LONG ? value : static_cast<std::int32_t>(value));
  }
  if (auto* doubles = dynamic_cast<orc::DoubleVectorBatch*>(&vector))
    return Value::floating(doubles->data[row]);
  if (auto* decimals = dynamic_cast<orc::Decimal64VectorBatch*>(&vector))
    return Value::integer(decimals->values[row]);
  if (auto* decimals = dynamic_cast<orc::Decimal128VectorBatch*>(&vector))
    return Value::integer(Int128{decimals->values[row].getHighBits()} << 64 |
                          decimals->values[row].getLowBits());
  if (auto* times = dynamic_cast<orc::TimestampVectorBatch*>(&vector))
    return Value::integer(Int128{times->data[row]} * kNanosPerSecond + times->nanoseconds[row]);
  if (auto* strings = dynamic_cast<orc::StringVectorBatch*>(&vector)) {
    const std::string_view text(strings->data[row], strings->length[row]);
    const bool is_padded = type.getKind() == orc::CHAR && type.getMaximumLength() - 1 < UINT8_MAX;
    return Value::string(std::string(is_padded ? without_trailing_spaces(text) : text));
  }
  return nested_at(type, vector, row);
}

void append(Vector& vector, const Value& value);

void append_nested(Vector& vector, std::size_t row, const Value& value) {
  if (auto* structs = dynamic_cast<orc::StructVectorBatch*>(&vector)) {
    for (std::size_t i = 0; i < structs->fields.size(); ++i)
      append(*structs->fields[i], value.is_null() ? value : value.as_list()[i]);
    return;
  }
  auto* maps = dynamic_cast<orc::MapVectorBatch*>(&vector);
  auto& offsets = maps ? maps->offsets : as<orc::ListVectorBatch>(vector).offsets;
  offsets[0] = 0;
  offsets[row + 1] = offsets[row];
  if (value.is_null()) return;
  for (const Value& member : value.as_list()) {
    ++offsets[row + 1];
    if (maps) append(*maps->keys, member.as_list()[0]);
    append(maps ? *maps->elements : *as<orc::ListVectorBatch>(vector).elements,
           maps ? member.as_list()[1] : member);
  }
}

void append(Vector& vector, const Value& value) {
  const std::size_t row = vector.numElements++;
  if (row == vector.capacity) vector.resize(2 * row);
  vector.notNull[row] = static_cast<char>(!value.is_null());
  vector.hasNulls |= value.is_null();
  if (dynamic_cast<orc::StructVectorBatch*>(&vector) || dynamic_cast<orc::ListVectorBatch*>(&vector) ||
      dynamic_cast<orc::MapVectorBatch*>(&vector))
    return append_nested(vector, row, value);
  if (value.is_null()) return;
  if (auto* longs = dynamic_cast<orc::LongVectorBatch*>(&vector)) {
    longs->data[row] = value.as<std::int64_t>();
  } else if (auto* doubles = dynamic_cast<orc::DoubleVectorBatch*>(&vector)) {
    doubles->data[row] = value.as_floating();
  } else if (auto* narrow = dynamic_cast<orc::Decimal64VectorBatch*>(&vector)) {
    narrow->values[row] = value.as<std::int64_t>();
  } else if (auto* wide = dynamic_cast<orc::Decimal128VectorBatch*>(&vector)) {
    wide->values[row] = {static_cast<std::int64_t>(value.as_integer() >> 64), value.as<std::uint64_t>()};
  } else if (auto* times = dynamic_cast<orc::TimestampVectorBatch*>(&vector)) {
    times->data[row] = whole_seconds(value.as_integer());
    times->nanoseconds[row] =
        static_cast<std::int64_t>(value.as_integer() - Int128{times->data[row]} * kNanosPerSecond);
  } else {
    auto& strings = as<orc::StringVectorBatch>(vector);
    strings.data[row] = const_cast<char*>(value.as_string().data());  // The library only reads them.
    strings.length[row] = std::ssize(value.as_string());
  }
}

}  // namespace

Rows read_with_orc_library(const std::string& path, std::uint64_t first_row) {
  const auto reader =
      orc::createReader(orc::readLocalFile(path), {})
          ->createRowReader(orc::RowReaderOptions().forcedScaleOnHive11Decimal(kUnscaledDecimalScale));
  const orc::Type& type = reader->getSelectedType();
  const auto vectors = reader->createRowBatch(1000);
  if (first_row > 0) reader->seekToRow(first_row);
  Rows rows;
  while (reader->next(*vectors)) {
    for (std::size_t row = 0; row < vectors->numElements; ++row) {
      rows.push_back(type.getKind() == orc::STRUCT ? nested_at(type, *vectors, row).as_list()
                                                   : Row{value_at(type, *vectors, row)});
    }
  }
  return rows;
}

void write_with_orc_library(const std::string& path, const Schema& schema, const Rows& rows,
                            const orc::WriterOptions& options, std::size_t stripe_rows) {
  const auto type = orc::Type::buildTypeFromString(Type::structure(schema).to_string());
  const auto file = orc::writeLocalFile(path);
  const auto writer = orc::createWriter(*type, file.get(), options);
  for (std::size_t first = 0, count = 0; first < rows.size(); first += count) {
    count = std::min(stripe_rows, rows.size() - first);
    const auto vectors = writer->createRowBatch(count);
    std::vector<Value> kept;
    kept.reserve(count);
    for (const Row& row : std::span(rows).subspan(first, count))
      append(*vectors, kept.emplace_back(row.empty() ? Value() : Value::list(row)));
    writer->add(*vectors);
    if (first + count < rows.size()) writer->writeIntermediateFooter();
  }
  writer->close();
}

}  // namespace jaldi::testing
