#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include "operators/formats/column_parts.h"
#include "tools/arrow_module/arrow_bridge.h"

namespace jaldi {
namespace {

/// Lends a Buffer to Arrow without copying it.
class SharedBuffer final : public arrow::Buffer {
 public:
  explicit SharedBuffer(jaldi::Buffer bytes)
      : arrow::Buffer(bytes.data<std::uint8_t>(), static_cast<std::int64_t>(bytes.size())),
        bytes_(std::move(bytes)) {}

 private:
  jaldi::Buffer bytes_;
};

std::shared_ptr<arrow::Buffer> share(const Buffer& bytes) {
  return bytes ? std::make_shared<SharedBuffer>(bytes) : nullptr;
}

arrow::FieldVector to_arrow_fields(const Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema) fields.push_back(arrow::field(field.name, to_arrow(field.type)));
  return fields;
}

/// The running total of the sizes of the rows that are not NULL.
template <typename SizeAt>
Buffer make_offsets(const Column& flat, SizeAt size_at) {
  const Buffer offsets = Buffer::of<std::int32_t>(flat.size() + 1);
  std::size_t total = 0;
  for (std::size_t row = 0; row <= flat.size(); ++row) {
    offsets.data<std::int32_t>()[row] = static_cast<std::int32_t>(total);
    if (row < flat.size() && !flat.is_null(row)) total += size_at(row);
  }
  if (total > INT32_MAX) throw Error(ErrorCode::kLimit, "one batch holds too much for an Arrow array");
  return offsets;
}

void add_strings(const Column& flat, arrow::ArrayData& out) {
  const auto* strings = flat.values<StringRef>();
  const Buffer offsets = make_offsets(flat, [&](std::size_t row) { return strings[row].size(); });
  const auto* starts = offsets.data<std::int32_t>();
  const Buffer bytes = Buffer::allocate(starts[flat.size()]);
  for (std::size_t row = 0; row < flat.size(); ++row) {
    std::memcpy(bytes.data() + starts[row], strings[row].data(), starts[row + 1] - starts[row]);
  }
  out.buffers.insert(out.buffers.end(), {share(offsets), share(bytes)});
}

void add_lists(const Column& flat, arrow::ArrayData& out) {
  std::vector<RowId> elements;
  out.buffers.push_back(share(make_offsets(flat, [&](std::size_t row) {
    const ListRange range = flat.values<ListRange>()[row];
    for (RowId i = 0; i < range.size; ++i) elements.push_back(range.offset + i);
    return range.size;
  })));
  out.child_data.push_back(to_arrow(take(flat.child(0), elements))->data());
  out.child_data[0]->type = out.type->field(0)->type();
}

Buffer nanoseconds_of(const Column& flat) {
  const Column narrow = tabulate_column<std::int64_t>(flat.type(), flat.size(), {}, [&](std::size_t row) {
    const Int128 nanos = flat.values<Int128>()[row];
    if (nanos != static_cast<std::int64_t>(nanos) && !flat.is_null(row)) {
      throw Error(ErrorCode::kData, flat.type().kind() == TypeKind::kIntervalDayTime
                                        ? "Arrow's nanosecond durations hold only 292 years"
                                        : "Arrow's nanosecond timestamps hold only the years 1677 to 2262");
    }
    return nanos;
  });
  return narrow.parts().values;
}

Buffer fixed_width_values(const Column& flat) {
  if (flat.type().kind() == TypeKind::kBoolean) {
    return make_bitmap_from(flat.size(),
                            [&](std::size_t row) { return flat.values<std::int8_t>()[row] != 0; });
  }
  if (flat.type().kind() != TypeKind::kDecimal) {
    return flat.storage() == Storage::kInt128 ? nanoseconds_of(flat) : flat.parts().values;
  }
  return flat.with_type(Type::decimal(Type::kMaxPrecision, 0)).flatten().parts().values;
}

}  // namespace

std::shared_ptr<arrow::DataType> to_arrow(const Type& type) {
  switch (type.kind()) {
    case TypeKind::kVoid: return arrow::null();
    case TypeKind::kBoolean: return arrow::boolean();
    case TypeKind::kTinyInt: return arrow::int8();
    case TypeKind::kSmallInt: return arrow::int16();
    case TypeKind::kInt: return arrow::int32();
    case TypeKind::kBigInt: return arrow::int64();
    case TypeKind::kDecimal: return arrow::decimal128(type.precision(), type.scale());
    case TypeKind::kFloat: return arrow::float32();
    case TypeKind::kDouble: return arrow::float64();
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar: return arrow::utf8();
    case TypeKind::kBinary: return arrow::binary();
    case TypeKind::kDate: return arrow::date32();
    case TypeKind::kTimestamp: return arrow::timestamp(arrow::TimeUnit::NANO);
    case TypeKind::kTimestampLocalTz: return arrow::timestamp(arrow::TimeUnit::NANO, "UTC");
    case TypeKind::kIntervalYearMonth: return arrow::month_interval();
    case TypeKind::kIntervalDayTime: return arrow::duration(arrow::TimeUnit::NANO);
    case TypeKind::kArray: return arrow::list(to_arrow(type.element()));
    case TypeKind::kMap:
      return arrow::map(to_arrow(type.element().fields()[0].type), to_arrow(type.element().fields()[1].type));
    case TypeKind::kStruct: return arrow::struct_(to_arrow_fields(type.fields()));
  }
  internal_error("a type of no known kind");
}

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema) {
  return arrow::schema(to_arrow_fields(schema));
}

std::shared_ptr<arrow::Array> to_arrow(const Column& column) {
  const Column flat = column.flatten();
  const auto data = arrow::ArrayData::Make(to_arrow(flat.type()), static_cast<std::int64_t>(flat.size()),
                                           {share(flat.parts().validity)});
  if (flat.storage() == Storage::kString) {
    add_strings(flat, *data);
  } else if (flat.storage() == Storage::kList) {
    add_lists(flat, *data);
  } else if (flat.storage() == Storage::kStruct) {
    for (const Column& field : flat.parts().children) data->child_data.push_back(to_arrow(field)->data());
  } else if (flat.type().kind() != TypeKind::kVoid) {
    data->buffers.push_back(share(fixed_width_values(flat)));
  }
  return arrow::MakeArray(data);
}

}  // namespace jaldi
