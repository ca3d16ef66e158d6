#include "operators/formats/parquet/schema_node.h"

#include <algorithm>
#include <array>

#include "runtime/error.h"

namespace jaldi {
namespace {

using Kind = Annotation::Kind;

constexpr int kMaxDepth = 250;

/// By the number of the converted type.
constexpr std::array<Annotation, 22> kConvertedTypes{{
    {Kind::kText},
    {Kind::kMap},
    {Kind::kMap},  // Meant for a map's entries, but some writers put it on the map.
    {Kind::kList},
    {Kind::kText},
    {Kind::kDecimal},
    {Kind::kDate},
    {Kind::kTime},
    {Kind::kTime},
    {.kind = Kind::kTimestamp, .nanos_per_unit = 1'000'000},
    {.kind = Kind::kTimestamp, .nanos_per_unit = 1'000},
    {.kind = Kind::kInteger, .precision = 8, .is_signed = false},
    {.kind = Kind::kInteger, .precision = 16, .is_signed = false},
    {.kind = Kind::kInteger, .precision = 32, .is_signed = false},
    {.kind = Kind::kInteger, .precision = 64, .is_signed = false},
    {Kind::kInteger, 8},
    {Kind::kInteger, 16},
    {Kind::kInteger, 32},
    {Kind::kInteger, 64},
    {Kind::kText},
    {Kind::kNone},
    {Kind::kUnordered},
}};

/// By the field of the logical type.
constexpr std::array kLogicalKinds{Kind::kUnordered, Kind::kText,      Kind::kMap,     Kind::kList,
                                   Kind::kText,      Kind::kDecimal,   Kind::kDate,    Kind::kTime,
                                   Kind::kTimestamp, Kind::kUnordered, Kind::kInteger, Kind::kAlwaysNull,
                                   Kind::kText,      Kind::kNone,      Kind::kNone,    Kind::kHalfFloat};

void read_parameters(ThriftReader& reader, Annotation& annotation) {
  reader.read_struct([&](int field) {
    if (annotation.kind == Kind::kDecimal) {
      if (field == 1) annotation.scale = reader.read_integer();
      if (field == 2) annotation.precision = reader.read_integer();
    } else if (annotation.kind == Kind::kInteger) {
      if (field == 1) annotation.precision = reader.read_byte();
      if (field == 2) annotation.is_signed = reader.read_bool();
    } else if (annotation.kind == Kind::kTimestamp && field == 1) {
      annotation.is_utc = reader.read_bool();
    } else if (annotation.kind == Kind::kTimestamp && field == 2) {
      reader.read_struct([&](int unit) {
        if (unit < 1 || unit > 3) annotation.kind = Kind::kUnordered;
        annotation.nanos_per_unit = unit == 1 ? 1'000'000 : unit == 2 ? 1'000 : 1;
      });
    }
  });
}

Annotation read_logical_type(ThriftReader& reader) {
  Annotation annotation;
  reader.read_struct([&](int field) {
    annotation.kind = kLogicalKinds[static_cast<std::size_t>(field) < kLogicalKinds.size() ? field : 0];
    read_parameters(reader, annotation);
  });
  return annotation;
}

/// The list is flat, and each group is followed by its descendants.
struct Element {
  SchemaNode node;
  std::uint64_t children = 0;
};

Element read_element(ThriftReader& reader) {
  Element element;
  SchemaNode& node = element.node;
  std::optional<Annotation> logical;
  const auto read_below = [&](std::uint64_t limit) {
    const std::uint64_t number = reader.read_size();
    reader.expect(number < limit);
    return number;
  };
  reader.read_struct([&](int field) {
    switch (field) {
      case 1: node.physical = static_cast<PhysicalType>(read_below(8)); break;
      case 2: node.fixed_length = std::clamp<std::int64_t>(reader.read_integer(), 0, INT32_MAX); break;
      case 3: node.repetition = static_cast<SchemaNode::Repetition>(read_below(3)); break;
      case 4: node.name = reader.read_binary(); break;
      case 5: element.children = reader.read_size(); break;
      case 6:
        if (const auto number = static_cast<std::uint64_t>(reader.read_integer());
            number < kConvertedTypes.size())
          node.annotation = kConvertedTypes[number];
        break;
      case 7:
      case 8:
        if (node.annotation.kind == Kind::kDecimal)
          (field == 7 ? node.annotation.scale : node.annotation.precision) = reader.read_integer();
        break;
      case 10: logical = read_logical_type(reader); break;
      default: break;
    }
  });
  const bool is_logical_known = logical && logical->kind != Kind::kUnordered;
  if (is_logical_known || (logical && node.annotation.kind == Kind::kNone)) node.annotation = *logical;
  if (element.children > 0) node.physical.reset();
  return element;
}

SchemaNode take_tree(std::span<Element>& elements, std::size_t& leaves, int depth) {
  if (elements.empty()) throw Damage("its schema ends too soon");
  if (depth > kMaxDepth) throw Error(ErrorCode::kLimit, "its types are nested too deeply");
  auto [node, children] = std::move(elements.front());
  elements = elements.subspan(1);
  node.first_leaf = leaves;
  leaves += node.physical && depth > 0;
  node.children.reserve(std::min<std::uint64_t>(children, depth == 0 ? elements.size() : 2));
  for (; children > 0; --children) node.children.push_back(take_tree(elements, leaves, depth + 1));
  return node;
}

[[noreturn]] void refuse(const std::string& reason) {
  throw Error(ErrorCode::kUnsupported, "its type is not supported: " + reason);
}

Type decimal_type(const Annotation& decimal) {
  if (decimal.precision > Type::kMaxPrecision) refuse("Hive's decimals have at most 38 digits");
  if (decimal.precision < 1 || decimal.scale < 0 || decimal.scale > decimal.precision)
    refuse("a decimal's precision or scale is out of Hive's range");
  return Type::decimal(static_cast<int>(decimal.precision), static_cast<int>(decimal.scale));
}

/// Unsigned integers become the next wider type.
Type integer_type(const Annotation& integer, PhysicalType physical) {
  if (physical == PhysicalType::kInt64) return integer.is_signed ? TypeKind::kBigInt : Type::decimal(20, 0);
  switch (integer.precision * (integer.is_signed ? 1 : 2)) {
    case 8: return TypeKind::kTinyInt;
    case 16: return TypeKind::kSmallInt;
    case 32: return TypeKind::kInt;
    default: return TypeKind::kBigInt;
  }
}

}  // namespace

SchemaNode read_schema(ThriftReader& reader) {
  std::vector<Element> elements;
  reader.read_list([&] { elements.push_back(read_element(reader)); });
  std::span<Element> left = elements;
  std::size_t leaves = 0;
  SchemaNode root = take_tree(left, leaves, 0);
  if (!left.empty()) throw Damage("its schema has nodes that belong to no column");
  return root;
}

ValueLayout layout_of(const SchemaNode& leaf) {
  using enum PhysicalType;
  constexpr std::pair<TypeKind, std::size_t> kUnannotated[]{
      {TypeKind::kBoolean, 1}, {TypeKind::kInt, 4},    {TypeKind::kBigInt, 8}, {TypeKind::kTimestamp, 12},
      {TypeKind::kFloat, 4},   {TypeKind::kDouble, 8}, {TypeKind::kBinary, 0}, {TypeKind::kBinary, 0}};
  const PhysicalType physical = *leaf.physical;
  const auto [kind, width] = kUnannotated[static_cast<int>(physical)];
  ValueLayout layout{physical, physical == kFixedByteArray ? leaf.fixed_length : width, kind};
  if (physical == kFixedByteArray && layout.width == 0) refuse("its values have no length");

  // An annotation that does not suit the physical type is ignored.
  const Annotation& note = leaf.annotation;
  const bool is_integer = physical == kInt32 || physical == kInt64;
  const bool is_bytes = physical >= kByteArray;
  if (note.kind == Kind::kTime) refuse("Hive has no type for a time of day");
  if (note.kind == Kind::kAlwaysNull) layout.type = TypeKind::kVoid;
  if (note.kind == Kind::kText && is_bytes) layout.type = TypeKind::kString;
  if (note.kind == Kind::kDate && physical == kInt32) layout.type = TypeKind::kDate;
  if (note.kind == Kind::kDecimal && (is_integer || is_bytes)) layout.type = decimal_type(note);
  if (note.kind == Kind::kHalfFloat && layout.width == 2) layout.type = TypeKind::kFloat;
  if (note.kind == Kind::kInteger && is_integer) {
    layout.type = integer_type(note, physical);
    layout.is_unsigned = !note.is_signed;
  }
  if (note.kind == Kind::kTimestamp && physical == kInt64) {
    layout.type = note.is_utc ? TypeKind::kTimestampLocalTz : TypeKind::kTimestamp;
    layout.unit = note.nanos_per_unit;
  }
  return layout;
}

}  // namespace jaldi
