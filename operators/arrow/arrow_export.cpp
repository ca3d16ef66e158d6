#include "operators/arrow/arrow_export.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/columns/tabulate.h"
#include "runtime/columns/validity.h"

namespace jaldi {
namespace {

/// A consumer may move children out, so each is released by itself.
template <typename Struct>
struct Children {
  void add(ArrowHandle<Struct> child) { handles.push_back(std::move(child)); }
  void lend_to(Struct& parent) {
    for (ArrowHandle<Struct>& handle : handles) pointers.push_back(handle.get());
    parent.n_children = std::ssize(pointers);
    parent.children = pointers.data();
  }

  std::vector<ArrowHandle<Struct>> handles;
  std::vector<Struct*> pointers;
};

struct SchemaParts {
  std::string format;
  std::string name;
  Children<ArrowSchema> children;
};

struct ArrayParts {
  void add(Buffer buffer) {
    pointers[count] = buffer.data();
    buffers[count++] = std::move(buffer);
  }

  std::array<Buffer, 3> buffers;
  std::array<const void*, 3> pointers{};
  std::size_t count = 0;
  Children<ArrowArray> children;
};

template <typename Struct, typename Parts>
ArrowHandle<Struct> owning(Struct filled, std::unique_ptr<Parts> parts) {
  parts->children.lend_to(filled);
  filled.private_data = parts.release();
  filled.release = [](Struct* self) {
    delete static_cast<Parts*>(self->private_data);
    self->release = nullptr;
  };
  return ArrowHandle<Struct>(&filled);
}

std::string format_of(const Type& type, ArrowTimeUnit unit) {
  const std::string letter = unit == ArrowTimeUnit::kNanos ? "n" : "u";
  switch (type.kind()) {
    case TypeKind::kVoid: return "n";
    case TypeKind::kBoolean: return "b";
    case TypeKind::kTinyInt: return "c";
    case TypeKind::kSmallInt: return "s";
    case TypeKind::kInt: return "i";
    case TypeKind::kBigInt: return "l";
    case TypeKind::kDecimal:
      return "d:" + std::to_string(type.precision()) + "," + std::to_string(type.scale());
    case TypeKind::kFloat: return "f";
    case TypeKind::kDouble: return "g";
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar: return "u";
    case TypeKind::kBinary: return "z";
    case TypeKind::kDate: return "tdD";
    case TypeKind::kTimestamp: return "ts" + letter + ":";
    case TypeKind::kTimestampLocalTz: return "ts" + letter + ":UTC";
    case TypeKind::kIntervalYearMonth: return "tiM";
    case TypeKind::kIntervalDayTime: return "tD" + letter;
    case TypeKind::kArray: return "+l";
    case TypeKind::kMap: return "+m";
    case TypeKind::kStruct: return "+s";
  }
  internal_error("a type of no known kind");
}

ArrowHandle<ArrowSchema> export_field(const Field& field, ArrowTimeUnit unit) {
  const Type& type = field.type;
  auto parts = std::make_unique<SchemaParts>(format_of(type, unit), field.name);
  if (type.kind() == TypeKind::kStruct) {
    for (const Field& member : type.fields()) parts->children.add(export_field(member, unit));
  } else if (type.kind() == TypeKind::kArray) {
    parts->children.add(export_field({"item", type.element()}, unit));
  } else if (type.kind() == TypeKind::kMap) {
    ArrowHandle<ArrowSchema> entries = export_field({"entries", type.element()}, unit);
    entries.get()->flags = entries->children[0]->flags = 0;
    parts->children.add(std::move(entries));
  }
  const ArrowSchema schema{
      .format = parts->format.c_str(), .name = parts->name.c_str(), .flags = ARROW_FLAG_NULLABLE};
  return owning(schema, std::move(parts));
}

/// The running total of `size_at(row)` over the rows that are not NULL.
template <typename SizeAt>
Buffer make_offsets(std::size_t rows, const Buffer& validity, SizeAt size_at) {
  Buffer offsets = Buffer::of<std::int32_t>(rows + 1);
  auto* out = offsets.data<std::int32_t>();
  const auto* valid = validity.data<std::uint64_t>();
  std::size_t total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    out[row] = static_cast<std::int32_t>(total);
    if (!valid || test_bit(valid, row)) total += size_at(row);
  }
  if (total > INT32_MAX) throw Error(ErrorCode::kLimit, "one batch holds too much for an Arrow array");
  out[rows] = static_cast<std::int32_t>(total);
  return offsets;
}

void add_strings(const Column& flat, ArrayParts& parts) {
  // A copy of a fixed size takes no call, and both sides are padded as Buffers are.
  constexpr std::size_t kUsualBytes = 32;
  const auto* strings = flat.values<StringRef>();
  const std::size_t rows = flat.size();
  parts.add(make_offsets(rows, flat.parts().validity, [=](std::size_t row) { return strings[row].size(); }));
  const auto* starts = parts.buffers[1].data<std::int32_t>();
  parts.add(Buffer::allocate(starts[rows]));
  char* const bytes = parts.buffers[2].data<char>();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t size = starts[row + 1] - starts[row];
    if (size <= kUsualBytes) {
      std::memcpy(bytes + starts[row], strings[row].data(), kUsualBytes);
    } else {
      std::memcpy(bytes + starts[row], strings[row].data(), size);
    }
  }
}

void add_lists(const Column& flat, ArrowTimeUnit unit, ArrayParts& parts) {
  std::vector<RowId> elements;
  parts.add(make_offsets(flat.size(), flat.parts().validity, [&](std::size_t row) {
    const ListRange range = flat.values<ListRange>()[row];
    for (RowId i = 0; i < range.size; ++i) elements.push_back(range.offset + i);
    return range.size;
  }));
  parts.children.add(export_column(take(flat.child(0), elements), unit));
}

bool is_time(const Type& type) {
  return type.storage() == Storage::kInt128 && type.kind() != TypeKind::kDecimal;
}

Buffer times_of(const Column& flat, ArrowTimeUnit unit) {
  const Int128 nanos_per_unit = unit == ArrowTimeUnit::kNanos ? 1 : 1000;
  if (flat.parts().narrow && nanos_per_unit == 1) return flat.parts().values;
  const Column wide = flat.flatten();
  const auto count_at = [&](std::size_t row) {
    const Int128 nanos = wide.values<Int128>()[row];
    const auto count = static_cast<std::int64_t>(nanos / nanos_per_unit);
    if (count * nanos_per_unit == nanos || wide.is_null(row)) return count;
    const std::string range = flat.type().kind() == TypeKind::kIntervalDayTime
                                  ? "Arrow's nanosecond durations hold only 292 years"
                                  : "Arrow's nanosecond timestamps hold only the years 1677 to 2262";
    throw Error(ErrorCode::kData,
                nanos_per_unit == 1 ? range : range + ", and its microseconds would lose digits");
  };
  return tabulate_column<std::int64_t>(TypeKind::kBigInt, flat.size(), {}, count_at).parts().values;
}

Buffer fixed_width_values(const Column& flat, ArrowTimeUnit unit) {
  if (flat.type().kind() == TypeKind::kBoolean) {
    return make_bitmap_from(
        flat.size(), [values = flat.values<std::int8_t>()](std::size_t row) { return values[row] != 0; });
  }
  if (flat.type().kind() == TypeKind::kDecimal)
    return flat.with_type(Type::decimal(Type::kMaxPrecision, 0)).flatten().parts().values;
  return is_time(flat.type()) ? times_of(flat, unit) : flat.parts().values;
}

}  // namespace

ArrowHandle<ArrowSchema> export_type(const Type& type, ArrowTimeUnit unit) {
  return export_field({"", type}, unit);
}

ArrowHandle<ArrowSchema> export_schema(const Schema& schema, ArrowTimeUnit unit) {
  auto parts = std::make_unique<SchemaParts>();
  for (const Field& field : schema) parts->children.add(export_field(field, unit));
  return owning(ArrowSchema{.format = "+s", .name = ""}, std::move(parts));
}

ArrowHandle<ArrowArray> export_column(const Column& column, ArrowTimeUnit unit) {
  auto parts = std::make_unique<ArrayParts>();
  ArrowArray array{.length = static_cast<std::int64_t>(column.size()), .buffers = parts->pointers.data()};
  if (column.type().kind() == TypeKind::kVoid) {
    array.null_count = array.length;
    return owning(array, std::move(parts));
  }
  const Column flat = column.flatten_keeping_width();
  if (flat.may_have_nulls())
    array.null_count = static_cast<std::int64_t>(flat.size() - count_set_bits(flat.validity(), flat.size()));
  parts->add(array.null_count > 0 ? flat.parts().validity : Buffer());
  if (flat.storage() == Storage::kString) {
    add_strings(flat, *parts);
  } else if (flat.storage() == Storage::kList) {
    add_lists(flat, unit, *parts);
  } else if (flat.storage() == Storage::kStruct) {
    for (const Column& field : flat.parts().children) parts->children.add(export_column(field, unit));
  } else {
    parts->add(fixed_width_values(flat, unit));
  }
  array.n_buffers = static_cast<std::int64_t>(parts->count);
  return owning(array, std::move(parts));
}

ArrowHandle<ArrowArray> export_batch(const Batch& rows, ArrowTimeUnit unit) {
  auto parts = std::make_unique<ArrayParts>();
  for (const Column& column : rows.columns) parts->children.add(export_column(column, unit));
  const ArrowArray array{
      .length = static_cast<std::int64_t>(rows.rows), .n_buffers = 1, .buffers = parts->pointers.data()};
  return owning(array, std::move(parts));
}

bool fits_arrow_nanos(const Column& column) {
  if (column.type().is_nested()) return std::ranges::all_of(column.base().parts().children, fits_arrow_nanos);
  if (!is_time(column.type()) || column.storage() == Storage::kInt64) return true;
  const ColumnView<Int128> times(column);
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (times.is_valid(row) && times[row] != static_cast<std::int64_t>(times[row])) return false;
  }
  return true;
}

}  // namespace jaldi
