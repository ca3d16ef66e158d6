#include "operators/formats/parquet/file_description.h"

#include <charconv>

#include "operators/formats/parquet/schema_node.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

using Repetition = SchemaNode::Repetition;

/// Finds the lists, maps and structs in a column's nodes, by the format's rules for what writers have done.
class FieldResolver {
 public:
  explicit FieldResolver(FileColumn& column) : column_(column) {}

  /// `place` has the levels at which the node's parent is not NULL.
  StoredField field(const SchemaNode& node, StoredField place) {
    if (node.repetition == Repetition::kRepeated) return list(place, value(node, inside_list(place)));
    place.defined += node.repetition == Repetition::kOptional;
    return value(node, place);
  }

 private:
  [[noreturn]] static void refuse(const std::string& reason) {
    throw Error(ErrorCode::kUnsupported, "its type is not supported: " + reason);
  }

  static StoredField inside_list(const StoredField& list) {
    const auto level = static_cast<std::uint8_t>(list.defined + 1);
    return {.repetition = static_cast<std::uint8_t>(list.repetition + 1), .exists = level, .defined = level};
  }

  static StoredField list(StoredField place, StoredField element) {
    place.type = Type::array(element.type);
    place.leaf = element.leaf;
    place.children.push_back(std::move(element));
    return place;
  }

  /// Whatever the node's own repetition, which `place` has taken into account.
  StoredField value(const SchemaNode& node, const StoredField& place) {
    if (node.physical) return leaf(node, place);
    const bool is_map = node.annotation.kind == Annotation::Kind::kMap;
    const bool has_entries =
        node.children.size() == 1 && node.children[0].repetition == Repetition::kRepeated;
    if (!has_entries || (!is_map && node.annotation.kind != Annotation::Kind::kList))
      return structure(node, place);

    const SchemaNode& entry = node.children[0];
    const StoredField inside = inside_list(place);
    if (entry.children.size() == 2 && (is_map || entry.name == "key_value" || entry.name == "map"))
      return map(place, structure(entry, inside));
    const bool only_wraps = entry.children.size() == 1 &&
                            entry.children[0].repetition != Repetition::kRepeated && entry.name != "array" &&
                            entry.name != std::string(node.name) + "_tuple";
    return list(place, only_wraps ? field(entry.children[0], inside) : value(entry, inside));
  }

  static StoredField map(const StoredField& place, StoredField entry) {
    if (entry.children[0].type.is_nested()) refuse("the keys of Hive's maps are primitive");
    const Type type = Type::map(entry.children[0].type, entry.children[1].type);
    entry.type = type.element();  // Writers name the key and the value as they like.
    StoredField result = list(place, std::move(entry));
    result.type = type;
    return result;
  }

  StoredField structure(const SchemaNode& node, const StoredField& place) {
    if (node.children.empty()) refuse("it has a struct without fields");
    StoredField result = place;
    Schema fields;
    for (const SchemaNode& child : node.children)
      fields.push_back({std::string(child.name), result.children.emplace_back(field(child, place)).type});
    result.type = Type::structure(std::move(fields));
    result.leaf = node.first_leaf;
    return result;
  }

  StoredField leaf(const SchemaNode& node, StoredField place) {
    place.layout = layout_of(node);
    place.layout.is_optional = place.defined > 0;
    place.type = place.layout.type;
    place.leaf = node.first_leaf;
    column_.has_int96 |= node.physical == PhysicalType::kInt96;
    column_.has_instants |= place.type.kind() == TypeKind::kTimestampLocalTz;
    return place;
  }

  FileColumn& column_;
};

FileColumn describe_column(const SchemaNode& node) {
  FileColumn column{.name = std::string(node.name), .first_leaf = node.first_leaf};
  try {
    StoredField field = FieldResolver(column).field(node, {});
    if (field.children.empty()) {
      column.layout = std::move(field.layout);
    } else {
      column.nested = std::move(field);
    }
  } catch (const Error& error) {
    column.refusal = error.what();
  }
  return column;
}

/// PARQUET-1655: before its version 4, the C++ library compared the bytes of decimals wrongly.
bool misorders_decimals(std::string_view writer) {
  constexpr std::string_view kVersion = " version ";
  if (!writer.starts_with("parquet-cpp")) return false;
  int major = 0;
  if (const std::size_t at = writer.find(kVersion); at != std::string_view::npos)
    std::from_chars(writer.begin() + at + kVersion.size(), writer.end(), major);
  return major < 4;
}

void read_note(ThriftReader& reader, std::map<std::string, std::string>& notes) {
  std::string_view key;
  std::string_view value;
  reader.read_struct([&](int field) {
    if (field == 1) key = reader.read_binary();
    if (field == 2) value = reader.read_binary();
  });
  notes[std::string(key)] = value;
}

}  // namespace

const Type& FileColumn::type() const {
  if (!layout && !nested) throw Error(ErrorCode::kUnsupported, refusal);
  return layout ? layout->type : nested->type;
}

FileDescription describe_file(const Footer& footer) {
  FileDescription description;
  std::optional<SchemaNode> root;
  std::string_view writer;
  std::vector<bool> is_ordered_by_type;
  const std::string bytes = footer.without_row_groups();
  ThriftReader reader(bytes);
  reader.read_struct([&](int field) {
    if (field == 2) root = read_schema(reader);
    if (field == 5) reader.read_list([&] { read_note(reader, description.notes); });
    if (field == 6) writer = reader.read_binary();
    if (field != 7) return;
    reader.read_list([&] {
      is_ordered_by_type.push_back(false);
      reader.read_struct([&](int order) { is_ordered_by_type.back() = order == 1; });
    });
  });
  if (!root) throw Damage("its footer has no schema");

  description.is_from_java = writer.starts_with("parquet-mr");
  description.columns.reserve(root->children.size());
  for (const SchemaNode& node : root->children) {
    FileColumn& column = description.columns.emplace_back(describe_column(node));
    const Annotation::Kind kind = node.annotation.kind;
    const bool is_misordered = kind == Annotation::Kind::kDecimal &&
                               node.physical >= PhysicalType::kByteArray && misorders_decimals(writer);
    column.has_ordered_bounds = node.first_leaf < is_ordered_by_type.size() &&
                                is_ordered_by_type[node.first_leaf] && kind != Annotation::Kind::kUnordered &&
                                !is_misordered;
  }
  return description;
}

}  // namespace jaldi
