#include "operators/formats/avro/avro_schema.h"

#include <map>

#include "operators/expression/text_parsing.h"
#include "operators/formats/json/json_failure.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum AvroKind;

constexpr std::string_view kKindNames[]{"null",   "boolean", "int",  "long",  "float", "double", "bytes",
                                        "string", "record",  "enum", "array", "map",   "fixed",  "union"};

/// A named type that is used again counts again, in size and in depth.
constexpr std::size_t kMostTypes = 1'000'000;
constexpr std::size_t kMostDepth = 200;

[[noreturn]] void reject(const std::string& cause) {
  throw Error(ErrorCode::kInvalid, "the Avro schema " + cause);
}

class JsonObject {
 public:
  explicit JsonObject(std::string_view json) {
    if (!json.starts_with('{')) reject("has no type or field at '" + std::string(json.substr(0, 40)) + "'");
    for_each_json_member(json, [&](std::string_view key, std::string_view value) {
      members_[json_string_value(key)] = value;
    });
  }

  /// Empty if it is absent.
  std::string_view operator[](const std::string& key) const {
    const auto member = members_.find(key);
    return member == members_.end() ? std::string_view() : member->second;
  }

  [[nodiscard]] std::string_view required(const std::string& key) const {
    if (!members_.contains(key)) reject("lacks a \"" + key + "\"");
    return members_.at(key);
  }

  [[nodiscard]] std::vector<std::string_view> list(const std::string& key) const {
    std::vector<std::string_view> values;
    if ((*this)[key].empty()) return values;
    if (!members_.at(key).starts_with('[')) reject("has no array for \"" + key + "\"");
    for_each_json_member(members_.at(key),
                         [&](std::string_view /*key*/, std::string_view value) { values.push_back(value); });
    return values;
  }

  /// Hive has also written numbers as strings.
  [[nodiscard]] int count(const std::string& key) const {
    const std::string_view json = (*this)[key];
    const auto number =
        json.empty() ? 0 : parse_integer<int>(json[0] == '"' ? json.substr(1, json.size() - 2) : json);
    if (!number || *number < 0) reject("has no count for \"" + key + "\"");
    return *number;
  }

 private:
  std::map<std::string, std::string_view> members_;
};

std::string text_of(std::string_view json) { return json.starts_with('"') ? json_string_value(json) : ""; }

class SchemaParser {
 public:
  explicit SchemaParser(std::deque<AvroType>& types) : types_(types) {}

  const AvroType* parse(std::string_view json, const std::string& space) {
    if (json.starts_with('"')) return parse_name(text_of(json), space);
    if (json.starts_with('[')) return parse_union(json, space);
    const JsonObject object(json);
    const std::string name = text_of(object.required("type"));
    const auto* found = std::ranges::find(kKindNames, name == "error" ? "record" : name);
    if (found >= &kKindNames[static_cast<int>(kUnion)]) return parse(object["type"], space);
    AvroType& type = types_.emplace_back(static_cast<AvroKind>(found - kKindNames));
    type.logical_type = to_lower(text_of(object["logicalType"]));
    if (type.logical_type == "decimal") {
      type.precision = object.count("precision");
      type.scale = object.count("scale");
    }
    if (type.logical_type.ends_with("char")) type.max_length = object.count("maxLength");
    if (type.kind == kArray || type.kind == kMap)
      type.children = {parse(object.required(type.kind == kArray ? "items" : "values"), space)};
    if (type.kind == kRecord || type.kind == kEnum || type.kind == kFixed) parse_named(object, space, type);
    return finish(type);
  }

 private:
  struct Extent {
    std::size_t types = 1;
    std::size_t depth = 1;
  };

  const AvroType* parse_name(const std::string& name, const std::string& space) {
    const auto kind = static_cast<AvroKind>(std::ranges::find(kKindNames, name) - kKindNames);
    if (kind <= kString) return finish(types_.emplace_back(kind));
    auto named = named_.find(space + "." + name);
    if (named == named_.end()) named = named_.find(name.find('.') == name.npos ? "." + name : name);
    if (named == named_.end()) reject("has the unknown type '" + name + "'");
    if (extents_.contains(named->second)) return named->second;
    throw Error(ErrorCode::kUnsupported,
                "the Avro schema's type '" + name + "' holds itself, which is not supported");
  }

  const AvroType* parse_union(std::string_view json, const std::string& space) {
    AvroType& type = types_.emplace_back(kUnion);
    for_each_json_member(json, [&](std::string_view /*key*/, std::string_view branch) {
      type.children.push_back(parse(branch, space));
    });
    if (type.children.empty() || std::ranges::count(type.children, kUnion, &AvroType::kind) > 0)
      reject("has an empty union, or one in another");
    return finish(type);
  }

  void parse_named(const JsonObject& object, const std::string& outer_space, AvroType& type) {
    std::string name = text_of(object.required("name"));
    if (name.find('.') == name.npos)
      name = (object["namespace"].empty() ? outer_space : text_of(object["namespace"])) + "." + name;
    named_[name] = &type;
    if (type.kind == kFixed) type.size = object.count("size");
    for (const std::string_view symbol : object.list("symbols")) type.symbols.push_back(text_of(symbol));
    if (object["default"].starts_with('"')) type.default_symbol = text_of(object["default"]);
    if (type.kind != kRecord) return;
    for (const std::string_view json : object.list("fields")) {
      const JsonObject field(json);
      AvroType::Member member{.name = text_of(field.required("name")),
                              .type = parse(field.required("type"), name.substr(0, name.rfind('.'))),
                              .default_value = field["default"],
                              .doc = text_of(field["doc"])};
      for (const std::string_view alias : field.list("aliases")) member.aliases.push_back(text_of(alias));
      type.members.push_back(std::move(member));
    }
  }

  const AvroType* finish(AvroType& type) {
    type.is_empty = type.kind == kNull || type.kind == kRecord || (type.kind == kFixed && type.size == 0);
    Extent extent;
    const auto include = [&](const AvroType* part) {
      extent = {extent.types + extents_[part].types, std::max(extent.depth, extents_[part].depth + 1)};
      type.is_empty &= part->is_empty;
    };
    for (const AvroType* child : type.children) include(child);
    for (const AvroType::Member& member : type.members) include(member.type);
    if (extent.types > kMostTypes || extent.depth > kMostDepth)
      reject("has more than a million types, or 200 levels");
    extents_[&type] = extent;
    return &type;
  }

  std::deque<AvroType>& types_;
  /// By full name; one without a namespace begins with a dot.
  std::map<std::string, const AvroType*> named_;
  /// Of the types that are whole.
  std::map<const AvroType*, Extent> extents_;
};

Type sql_type(const AvroType& type, bool as_hive);

Schema sql_fields(const AvroType& record, bool as_hive) {
  Schema fields;
  for (const AvroType::Member& member : record.members) {
    try {
      fields.push_back({to_lower(member.name), sql_type(*member.type, as_hive)});
    } catch (const Error& error) {
      throw Error(error.code(), "in the Avro field '" + member.name + "', " + error.what());
    }
  }
  return fields;
}

Type sql_type_of_union(const AvroType& type, bool as_hive) {
  Type common;
  for (const AvroType* branch : type.children) {
    const Type next = sql_type(*branch, as_hive);
    const bool widen =
        (common.is_integer() && next.is_integer()) || (common.is_floating() && next.is_floating());
    if (common.kind() != TypeKind::kVoid && next.kind() != TypeKind::kVoid && next != common && !widen) {
      throw Error(ErrorCode::kUnsupported,
                  "a union of " + common.to_string() + " and " + next.to_string() + " is not supported");
    }
    if (next.kind() > common.kind()) common = next;
  }
  return common;
}

Type sql_type(const AvroType& type, bool as_hive) {
  const std::string& logical = type.logical_type;
  switch (type.kind) {
    case kNull: return TypeKind::kVoid;
    case kBoolean: return TypeKind::kBoolean;
    case kInt: return logical == "date" ? TypeKind::kDate : TypeKind::kInt;
    case kLong:
      return (as_hive ? logical == "timestamp-millis" : type.nanos_per_unit() != 0) ? TypeKind::kTimestamp
                                                                                    : TypeKind::kBigInt;
    case kFloat: return TypeKind::kFloat;
    case kDouble: return TypeKind::kDouble;
    case kBytes:
    case kFixed:
      return logical == "decimal" && !(as_hive && type.kind == kFixed)
                 ? Type::decimal(type.precision, type.scale)
                 : TypeKind::kBinary;
    case kString:
      if (logical == "char") return Type::fixed_char(type.max_length);
      return logical == "varchar" ? Type::varchar(type.max_length) : TypeKind::kString;
    case kEnum: return TypeKind::kString;
    case kRecord: return Type::structure(sql_fields(type, as_hive));
    case kArray: return Type::array(sql_type(*type.children[0], as_hive));
    case kMap: return Type::map(TypeKind::kString, sql_type(*type.children[0], as_hive));
    case kUnion: return sql_type_of_union(type, as_hive);
  }
  internal_error("an unknown Avro type");
}

class SchemaPrinter {
 public:
  std::string record(const Schema& fields) {
    const std::string name = "record_" + std::to_string(records_++);
    std::vector<std::string> members;
    for (const Field& field : fields) {
      check_name(field.name);
      const std::string type = field.type.kind() == TypeKind::kVoid ? "\"null\"" : nullable(field.type);
      members.push_back(R"({"name":")" + field.name + R"(","type":)" + type + R"(,"default":null})");
    }
    return R"({"type":"record","name":")" + name + R"(","fields":[)" + join(members, ",") + "]}";
  }

 private:
  static void check_name(const std::string& name) {
    const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
    if (!name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_allowed)) return;
    throw Error(ErrorCode::kUnsupported, "Avro cannot have a field named '" + name + "'", {},
                "use letters, digits and '_', with no digit first");
  }

  static std::string logical(const char* kind, const char* name, const std::string& more = "") {
    return std::string(R"({"type":")") + kind + R"(","logicalType":")" + name + '"' + more + "}";
  }

  std::string nullable(const Type& type) {
    return type.kind() == TypeKind::kVoid ? "\"null\"" : "[\"null\"," + plain(type) + "]";
  }

  std::string plain(const Type& type) {
    switch (type.kind()) {
      case TypeKind::kBoolean: return "\"boolean\"";
      case TypeKind::kTinyInt:
      case TypeKind::kSmallInt:
      case TypeKind::kInt: return "\"int\"";
      case TypeKind::kBigInt: return "\"long\"";
      case TypeKind::kFloat: return "\"float\"";
      case TypeKind::kDouble: return "\"double\"";
      case TypeKind::kDecimal:
        return logical("bytes", "decimal",
                       ",\"precision\":" + std::to_string(type.precision()) +
                           ",\"scale\":" + std::to_string(type.scale()));
      case TypeKind::kString: return "\"string\"";
      case TypeKind::kVarchar:
      case TypeKind::kChar:
        return logical("string", type.kind() == TypeKind::kChar ? "char" : "varchar",
                       ",\"maxLength\":" + std::to_string(type.length()));
      case TypeKind::kBinary: return "\"bytes\"";
      case TypeKind::kDate: return logical("int", "date");
      case TypeKind::kTimestamp: return logical("long", "timestamp-millis");
      case TypeKind::kArray: return R"({"type":"array","items":)" + nullable(type.element()) + "}";
      case TypeKind::kStruct: return record(type.fields());
      case TypeKind::kMap:
        if (type.element().fields()[0].type.kind() != TypeKind::kString) break;
        return R"({"type":"map","values":)" + nullable(type.element().fields()[1].type) + "}";
      default: break;
    }
    throw Error(ErrorCode::kUnsupported, "Avro cannot hold the type " + type.to_string());
  }

  std::size_t records_ = 0;
};

}  // namespace

const AvroType& AvroType::without_null() const {
  if (kind != kUnion || children.size() - std::ranges::count(children, kNull, &AvroType::kind) != 1)
    return *this;
  return **std::ranges::find_if(children, [](const AvroType* branch) { return branch->kind != kNull; });
}

std::int64_t AvroType::nanos_per_unit() const {
  if (kind != kLong) return 0;
  if (logical_type.ends_with("timestamp-millis")) return 1'000'000;
  if (logical_type.ends_with("timestamp-micros")) return 1'000;
  return logical_type.ends_with("timestamp-nanos") ? 1 : 0;
}

std::string_view AvroType::kind_name() const { return kKindNames[static_cast<int>(kind)]; }

AvroSchema::AvroSchema(std::string_view json) : text_(Buffer::copy_of(json.data(), json.size())) {
  const char* start = text_.data<char>();
  Scratch<std::uint64_t> index_room;
  JsonScanner scanner({{start, json.size()}, index_room}, start + json.size(), JsonSyntax::kWithNan);
  start = scanner.skip_space(start);
  const char* end = scanner.skip_value(start);
  if (end == nullptr) reject("is wrong: " + describe_failure(scanner));
  root_ = SchemaParser(types_).parse({start, end}, "");
  if (root_->without_null().kind != kRecord) reject("is not that of a record");
}

Schema AvroSchema::columns(bool as_hive) const { return sql_fields(root_->without_null(), as_hive); }

std::string avro_schema_text(const Schema& columns) { return SchemaPrinter().record(columns); }

}  // namespace jaldi
