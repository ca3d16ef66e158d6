#include "operators/formats/parquet/written_schema.h"

#include "operators/formats/parquet/thrift_writer.h"
#include "runtime/types/native.h"

namespace jaldi {
namespace {

enum class Repetition { kRequired, kOptional, kRepeated };

std::size_t decimal_bytes(int precision) {
  std::size_t bytes = 1;
  while (static_cast<UInt128>(kPowersOfTen[precision]) > UInt128{1} << (8 * bytes - 1)) ++bytes;
  return bytes;
}

std::pair<PhysicalType, std::size_t> physical_form(const std::string& column, const Type& type) {
  switch (type.kind()) {
    case TypeKind::kBoolean: return {PhysicalType::kBoolean, 0};
    case TypeKind::kTinyInt:
    case TypeKind::kSmallInt:
    case TypeKind::kInt:
    case TypeKind::kDate: return {PhysicalType::kInt32, 4};
    case TypeKind::kBigInt: return {PhysicalType::kInt64, 8};
    case TypeKind::kFloat: return {PhysicalType::kFloat, 4};
    case TypeKind::kDouble: return {PhysicalType::kDouble, 8};
    case TypeKind::kDecimal: return {PhysicalType::kFixedByteArray, decimal_bytes(type.precision())};
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
    case TypeKind::kBinary: return {PhysicalType::kByteArray, 0};
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz: return {PhysicalType::kInt96, 12};
    default:
      throw Error(ErrorCode::kUnsupported,
                  "cannot write '" + column + "' to Parquet: it has the type " + type.to_string());
  }
}

/// Both as the old ConvertedType and as a LogicalType, by their numbers in the format.
void write_annotation(const Type& type, ThriftWriter& element) {
  const auto annotate = [&](int converted, int logical) {
    element.int32(6, converted);
    element.structure(10, [&](ThriftWriter& choice) { choice.empty_structure(logical); });
  };
  const auto annotate_integer = [&](int converted, std::uint8_t bits) {
    element.int32(6, converted);
    element.structure(10, [&](ThriftWriter& choice) {
      choice.structure(10, [&](ThriftWriter& integer) {
        integer.byte(1, bits);
        integer.boolean(2, true);
      });
    });
  };
  if (type.is_text()) return annotate(0, 1);
  if (type.kind() == TypeKind::kMap) return annotate(1, 2);
  if (type.kind() == TypeKind::kArray) return annotate(3, 3);
  if (type.kind() == TypeKind::kDate) return annotate(6, 6);
  if (type.kind() == TypeKind::kTinyInt) return annotate_integer(15, 8);
  if (type.kind() == TypeKind::kSmallInt) return annotate_integer(16, 16);
  if (type.kind() != TypeKind::kDecimal) return;
  element.int32(6, 5);
  element.int32(7, type.scale());
  element.int32(8, type.precision());
  element.structure(10, [&](ThriftWriter& choice) {
    choice.structure(5, [&](ThriftWriter& decimal) {
      decimal.int32(1, type.scale());
      decimal.int32(2, type.precision());
    });
  });
}

void write_timestamp_annotation(bool is_instant, std::int64_t nanos_per_unit, ThriftWriter& element) {
  const int unit = nanos_per_unit == 1 ? 3 : nanos_per_unit == 1'000 ? 2 : 1;
  element.structure(10, [&](ThriftWriter& choice) {
    choice.structure(8, [&](ThriftWriter& timestamp) {
      timestamp.boolean(1, is_instant);
      timestamp.structure(2, [&](ThriftWriter& units) { units.empty_structure(unit); });
    });
  });
}

class SchemaBuilder {
 public:
  SchemaBuilder(WrittenSchema& schema, std::int64_t timestamp_unit)
      : schema_(schema), timestamp_unit_(timestamp_unit) {}

  void add_root(const Schema& columns) {
    add_element([&](ThriftWriter& element) {
      element.binary(4, "hive_schema");
      element.int32(5, columns.size());
    });
    for (const Field& column : columns) add({}, column.name, column.type);
  }

 private:
  static WrittenLeaf step_into(WrittenLeaf node, const std::string& name, Repetition repetition) {
    node.path.push_back(name);
    node.max_definition += repetition != Repetition::kRequired;
    node.max_repetition += repetition == Repetition::kRepeated;
    return node;
  }

  void add(WrittenLeaf parent, const std::string& name, const Type& type,
           Repetition repetition = Repetition::kOptional) {
    WrittenLeaf node = step_into(std::move(parent), name, repetition);
    if (!type.is_nested()) return add_leaf(std::move(node), type, repetition);
    if (type.kind() == TypeKind::kStruct) {
      add_group(name, type, repetition, type.fields().size());
      for (const Field& field : type.fields()) add(node, field.name, field.type);
      return;
    }
    const bool is_map = type.kind() == TypeKind::kMap;
    add_group(name, type, repetition, 1);
    node = step_into(std::move(node), is_map ? "key_value" : "list", Repetition::kRepeated);
    add_group(node.path.back(), TypeKind::kVoid, Repetition::kRepeated, is_map ? 2 : 1);
    if (!is_map) return add(node, "element", type.element());
    add(node, "key", type.element().fields()[0].type, Repetition::kRequired);
    add(node, "value", type.element().fields()[1].type);
  }

  void add_group(const std::string& name, const Type& type, Repetition repetition, std::size_t children) {
    add_element([&](ThriftWriter& element) {
      element.int32(3, repetition);
      element.binary(4, name);
      element.int32(5, children);
      write_annotation(type, element);
    });
  }

  void add_leaf(WrittenLeaf leaf, const Type& type, Repetition repetition) {
    const bool is_instant = type.kind() == TypeKind::kTimestampLocalTz;
    if (is_instant || type.kind() == TypeKind::kTimestamp) leaf.nanos_per_unit = timestamp_unit_;
    leaf.type = leaf.nanos_per_unit > 0 ? TypeKind::kBigInt : type;
    std::tie(leaf.physical, leaf.width) = physical_form(leaf.path.front(), leaf.type);
    add_element([&](ThriftWriter& element) {
      element.int32(1, leaf.physical);
      if (leaf.physical == PhysicalType::kFixedByteArray) element.int32(2, leaf.width);
      element.int32(3, repetition);
      element.binary(4, leaf.path.back());
      write_annotation(type, element);
      if (leaf.nanos_per_unit > 0) write_timestamp_annotation(is_instant, leaf.nanos_per_unit, element);
    });
    schema_.leaves.push_back(std::move(leaf));
  }

  template <typename WriteFields>
  void add_element(WriteFields write_fields) {
    ThriftWriter::write_struct(schema_.elements, write_fields);
    ++schema_.element_count;
  }

  WrittenSchema& schema_;
  std::int64_t timestamp_unit_;
};

}  // namespace

WrittenSchema::WrittenSchema(const Schema& columns, std::int64_t timestamp_unit) {
  SchemaBuilder(*this, timestamp_unit).add_root(columns);
}

}  // namespace jaldi
