#include "operators/formats/orc/orc_vector_converter.h"

#include "operators/formats/column_parts.h"
#include "operators/formats/hybrid_calendar.h"
#include "runtime/columns/column_builder.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using Vector = orc::ColumnVectorBatch;

template <typename Derived>
const Derived& as(const Vector& vector) {
  return dynamic_cast<const Derived&>(vector);
}

bool is_present(const Vector& vector, std::size_t row) {
  return !vector.hasNulls || vector.notNull[row] != 0;
}

Buffer validity_of(const Vector& vector, std::size_t size) {
  if (!vector.hasNulls) return {};
  return make_bitmap_from(size, [flags = vector.notNull.data()](std::size_t row) { return flags[row] != 0; });
}

template <typename T>
Column copy_values(const Vector& vector, std::size_t size, const Type& type,
                   const orc::DataBuffer<T>& values) {
  return Column::flat(
      type, size,
      {.values = Buffer::copy_of(values.data(), size * sizeof(T)), .validity = validity_of(vector, size)});
}

template <typename Derived>
Column copy_numbers(const Vector& vector, std::size_t size, const Type& type) {
  return copy_values(vector, size, type, as<Derived>(vector).data);
}

template <typename ValueAt>
Column convert_wide(const Vector& vector, std::size_t size, const Type& type, ValueAt value_at) {
  return narrowed_if_possible(
      tabulate_column<Int128>(type, size, validity_of(vector, size),
                              [&](std::size_t row) { return is_present(vector, row) ? value_at(row) : 0; }));
}

Column convert_decimals(const Vector& vector, std::size_t size, const Type& type) {
  if (type.storage() == Storage::kInt64) {
    return copy_values(vector, size, type, as<orc::Decimal64VectorBatch>(vector).values);
  }
  const orc::Int128* values = as<orc::Decimal128VectorBatch>(vector).values.data();
  return convert_wide(vector, size, type, [&](std::size_t row) {
    return Int128{values[row].getHighBits()} << 64 | values[row].getLowBits();
  });
}

Column convert_dates(const Vector& vector, std::size_t size, bool hybrid) {
  const std::int64_t* days = as<orc::LongVectorBatch>(vector).data.data();
  return tabulate_column<std::int32_t>(
      TypeKind::kDate, size, validity_of(vector, size), [&](std::size_t row) {
        const auto day = static_cast<std::int32_t>(days[row]);
        return day < kFirstGregorianDay && hybrid ? proleptic_from_hybrid(day) : day;
      });
}

Column convert_timestamps(const Vector& vector, std::size_t size, const Type& type, bool hybrid) {
  const auto& times = as<orc::TimestampVectorBatch>(vector);
  return convert_wide(vector, size, type, [&](std::size_t row) {
    const Int128 nanos = Int128{times.data[row]} * kNanosPerSecond + times.nanoseconds[row];
    return hybrid ? proleptic_from_hybrid_nanos(nanos) : nanos;
  });
}

/// The rows lie end to end in `blob`.
template <typename LengthAt>
Column convert_strings(const orc::DataBuffer<char>& blob, std::size_t size, const Type& type, Buffer validity,
                       LengthAt length_at) {
  const Buffer text = Buffer::copy_of(blob.data(), blob.size());
  const bool padded = type.kind() == TypeKind::kChar;
  const Buffer values = Buffer::of<StringRef>(size);
  std::size_t offset = 0;
  for (std::size_t row = 0; row < size; ++row) {
    const auto length = static_cast<std::size_t>(length_at(row));
    if (length > text.size() - offset) throw Error(ErrorCode::kData, "a string's length is out of range");
    const std::string_view value(text.data<char>() + offset, length);
    values.data<StringRef>()[row] =
        StringRef::from_padded(value.data(), padded ? without_trailing_spaces(value).size() : length);
    offset += length;
  }
  return Column::flat(type, size, {.values = values, .validity = std::move(validity), .string_data = {text}});
}

Column convert_dictionary(const orc::StringDictionary& dictionary, const Type& type) {
  const std::int64_t* offsets = dictionary.dictionaryOffset.data();
  return convert_strings(dictionary.dictionaryBlob, dictionary.dictionaryOffset.size() - 1, type, {},
                         [&](std::size_t entry) { return offsets[entry + 1] - offsets[entry]; });
}

}  // namespace

OrcVectorConverter::OrcVectorConverter(Type stored, Type declared, bool hybrid_calendar, Conformance rules)
    : stored_(std::move(stored)),
      declared_(std::move(declared)),
      hybrid_calendar_(hybrid_calendar),
      rules_(rules) {}

Column OrcVectorConverter::convert(const Vector& vector, std::size_t size, RowIds rows) {
  if (vector.isEncoded) return select_rows(convert_encoded(vector, size, stored_, declared_), rows);
  return conform(select_rows(convert_stored(vector, size, stored_), rows), declared_, rules_);
}

Column OrcVectorConverter::convert_encoded(const Vector& vector, std::size_t size, const Type& stored,
                                           const Type& wanted) {
  const auto& encoded = as<orc::EncodedStringVectorBatch>(vector);
  Bases& bases = dictionaries_[encoded.dictionary];
  if (!bases.plain) bases.plain = conform(convert_dictionary(*encoded.dictionary, stored), wanted, rules_);
  if (!bases.nullable && vector.hasNulls) bases.nullable = with_null_appended(bases.plain);

  const std::uint64_t entries = bases.plain.size();
  const std::int64_t* codes = encoded.index.data();
  const Buffer indices = Buffer::of<RowId>(size);
  bool in_range = true;
  for (std::size_t row = 0; row < size; ++row) {
    const bool present = is_present(vector, row);
    in_range &= !present || static_cast<std::uint64_t>(codes[row]) < entries;
    indices.data<RowId>()[row] = present ? codes[row] : entries;
  }
  if (!in_range) throw Error(ErrorCode::kData, "a dictionary code is out of range");
  return Column::dictionary(bases.nullable ? bases.nullable : bases.plain, indices, size);
}

Column OrcVectorConverter::convert_list(const Vector& vector, std::size_t size, const Type& type) {
  const auto* map = dynamic_cast<const orc::MapVectorBatch*>(&vector);
  const std::int64_t* offsets = (map ? map->offsets : as<orc::ListVectorBatch>(vector).offsets).data();
  if (!std::is_sorted(offsets, offsets + size + 1) || offsets[size] > INT32_MAX) {
    throw Error(ErrorCode::kData, "a list's length is out of range");
  }
  const Buffer ranges = Buffer::of<ListRange>(size);
  for (std::size_t row = 0; row < size; ++row) {
    ranges.data<ListRange>()[row] = {static_cast<std::uint32_t>(offsets[row]),
                                     static_cast<std::uint32_t>(offsets[row + 1] - offsets[row])};
  }
  const std::size_t count = offsets[size];
  const Type& element = type.element();
  const Column elements =
      map ? make_struct_column(element, count, {},
                               {convert_stored(*map->keys, count, element.fields()[0].type),
                                convert_stored(*map->elements, count, element.fields()[1].type)})
          : convert_stored(*as<orc::ListVectorBatch>(vector).elements, count, element);
  return make_list_column(type, size, ranges, validity_of(vector, size), elements);
}

Column OrcVectorConverter::convert_union(const orc::UnionVectorBatch& vector, std::size_t size,
                                         const Type& type) {
  const Buffer validity = validity_of(vector, size);
  const unsigned char* tags = vector.tags.data();
  std::vector<Column> fields{tabulate_column<std::int8_t>(TypeKind::kTinyInt, size, validity,
                                                          [&](std::size_t row) { return tags[row]; })};
  for (std::size_t tag = 0; tag < vector.children.size(); ++tag) {
    // Each choice holds only its own rows, and the others get the NULL that follows them.
    std::vector<RowId> rows(size, UINT32_MAX);
    RowId count = 0;
    for (std::size_t row = 0; row < size; ++row) {
      if (is_present(vector, row) && tags[row] == tag) rows[row] = count++;
    }
    for (RowId& row : rows) row = std::min(row, count);
    fields.push_back(take(
        with_null_appended(convert_stored(*vector.children[tag], count, type.fields()[tag + 1].type)), rows));
  }
  return make_struct_column(type, size, validity, std::move(fields));
}

Column OrcVectorConverter::convert_stored(const Vector& vector, std::size_t size, const Type& type) {
  if (size == 0) return column_of(type, {});
  if (vector.isEncoded) return convert_encoded(vector, size, type, type);
  switch (type.kind()) {
    case TypeKind::kBoolean:
    case TypeKind::kTinyInt: return copy_numbers<orc::ByteVectorBatch>(vector, size, type);
    case TypeKind::kSmallInt: return copy_numbers<orc::ShortVectorBatch>(vector, size, type);
    case TypeKind::kInt: return copy_numbers<orc::IntVectorBatch>(vector, size, type);
    case TypeKind::kBigInt: return copy_numbers<orc::LongVectorBatch>(vector, size, type);
    case TypeKind::kFloat: return copy_numbers<orc::FloatVectorBatch>(vector, size, type);
    case TypeKind::kDouble: return copy_numbers<orc::DoubleVectorBatch>(vector, size, type);
    case TypeKind::kDecimal: return convert_decimals(vector, size, type);
    case TypeKind::kDate: return convert_dates(vector, size, hybrid_calendar_);
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz: return convert_timestamps(vector, size, type, hybrid_calendar_);
    case TypeKind::kArray:
    case TypeKind::kMap: return convert_list(vector, size, type);
    case TypeKind::kStruct: {
      if (const auto* choices = dynamic_cast<const orc::UnionVectorBatch*>(&vector))
        return convert_union(*choices, size, type);
      std::vector<Column> fields;
      for (const Vector* field : as<orc::StructVectorBatch>(vector).fields) {
        fields.push_back(convert_stored(*field, size, type.fields()[fields.size()].type));
      }
      return make_struct_column(type, size, validity_of(vector, size), std::move(fields));
    }
    default: {
      const auto& strings = as<orc::StringVectorBatch>(vector);
      return convert_strings(strings.blob, size, type, validity_of(vector, size), [&](std::size_t row) {
        return is_present(vector, row) ? strings.length[row] : 0;
      });
    }
  }
}

}  // namespace jaldi
