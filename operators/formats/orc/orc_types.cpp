#include "operators/formats/orc/orc_types.h"

#include <algorithm>
#include <array>

#include "operators/formats/orc/orc_errors.h"
#include "operators/formats/orc/proto_message.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

using orc_spec::Kind;

constexpr int kDeepestNesting = 500;

using KindPair = std::pair<Kind, TypeKind>;
constexpr std::array<KindPair, 12> kPlainKinds{{
    {Kind::kBoolean, TypeKind::kBoolean},
    {Kind::kByte, TypeKind::kTinyInt},
    {Kind::kShort, TypeKind::kSmallInt},
    {Kind::kInt, TypeKind::kInt},
    {Kind::kLong, TypeKind::kBigInt},
    {Kind::kFloat, TypeKind::kFloat},
    {Kind::kDouble, TypeKind::kDouble},
    {Kind::kString, TypeKind::kString},
    {Kind::kBinary, TypeKind::kBinary},
    {Kind::kDate, TypeKind::kDate},
    {Kind::kTimestamp, TypeKind::kTimestamp},
    {Kind::kInstant, TypeKind::kTimestampLocalTz},
}};

bool has_right_children(const OrcType& type) {
  switch (type.kind) {
    case Kind::kList: return type.children.size() == 1;
    case Kind::kMap: return type.children.size() == 2;
    case Kind::kStruct: return type.children.size() == type.field_names.size();
    case Kind::kUnion: return !type.children.empty();
    default: return type.children.empty();
  }
}

/// Appends the next type and all under it.
void parse_subtree(std::span<const std::string_view> messages, int depth, std::vector<OrcType>& types) {
  namespace field = orc_spec::type;
  const std::size_t id = types.size();
  if (id == messages.size()) throw_damaged("its footer lacks a type");
  if (depth > kDeepestNesting) throw Error(ErrorCode::kLimit, "its types are nested too deeply");
  const ProtoMessage message(messages[id]);
  const auto number = [&](int which, std::uint64_t most) {
    return static_cast<std::uint32_t>(std::min(message.integer(which), most));
  };
  types.push_back({.kind = static_cast<Kind>(number(field::kKind, static_cast<int>(Kind::kUnknown))),
                   .field_names = message.all_bytes(field::kFieldNames),
                   .length = number(field::kLength, INT32_MAX),
                   .precision = number(field::kPrecision, INT32_MAX),
                   .scale = number(field::kScale, INT32_MAX)});
  for (const std::uint64_t child : message.all_integers(field::kChildren)) {
    if (child != types.size()) throw_damaged("its types are out of order");
    types[id].children.push_back(child);
    parse_subtree(messages, depth + 1, types);
  }
  if (!has_right_children(types[id])) throw_damaged("a type has the wrong number of parts");
}

}  // namespace

std::vector<OrcType> parse_orc_types(std::span<const std::string_view> messages) {
  std::vector<OrcType> types;
  types.reserve(messages.size());
  parse_subtree(messages, 0, types);
  return types;
}

Type from_orc(std::span<const OrcType> types, OrcColumnId column) {
  const OrcType& type = types[column];
  const auto* plain = std::ranges::find(kPlainKinds, type.kind, &KindPair::first);
  if (plain != kPlainKinds.end()) return plain->second;
  const auto length = static_cast<int>(type.length);
  const auto child = [&](std::size_t i) { return from_orc(types, type.children[i]); };
  Schema fields;
  switch (type.kind) {
    // Other writers allow lengths that Hive does not.
    case Kind::kChar:
      return length >= 1 && length <= UINT8_MAX ? Type::fixed_char(length) : TypeKind::kString;
    case Kind::kVarchar:
      return length >= 1 && length <= UINT16_MAX ? Type::varchar(length) : TypeKind::kString;
    case Kind::kDecimal:
      if (type.precision == 0) return Type::decimal(Type::kMaxPrecision, kUnscaledDecimalScale);
      return Type::decimal(static_cast<int>(type.precision), static_cast<int>(type.scale));
    case Kind::kList: return Type::array(child(0));
    case Kind::kMap: return Type::map(child(0), child(1));
    case Kind::kStruct:
      for (const std::string_view name : type.field_names)
        fields.push_back({std::string(name), child(fields.size())});
      return Type::structure(std::move(fields));
    case Kind::kUnion:
      fields.push_back({"tag", TypeKind::kTinyInt});
      for (std::size_t i = 0; i < type.children.size(); ++i)
        fields.push_back({"field" + std::to_string(i), child(i)});
      return Type::structure(std::move(fields));
    default:
      throw Error(ErrorCode::kUnsupported, "a type that Hive lacks, such as a geometry, is not supported");
  }
}

ProtoBuilder orc_type_message(const Type& type, std::span<const OrcColumnId> children) {
  namespace field = orc_spec::type;
  ProtoBuilder message;
  const auto of_kind = [&](Kind kind) -> ProtoBuilder& { return message.integer(field::kKind, kind); };
  switch (type.kind()) {
    case TypeKind::kChar: of_kind(Kind::kChar).integer(field::kLength, type.length()); break;
    case TypeKind::kVarchar: of_kind(Kind::kVarchar).integer(field::kLength, type.length()); break;
    case TypeKind::kDecimal:
      of_kind(Kind::kDecimal)
          .integer(field::kPrecision, type.precision())
          .integer(field::kScale, type.scale());
      break;
    case TypeKind::kArray: of_kind(Kind::kList); break;
    case TypeKind::kMap: of_kind(Kind::kMap); break;
    case TypeKind::kStruct:
      of_kind(Kind::kStruct);
      for (const Field& part : type.fields()) message.bytes(field::kFieldNames, part.name);
      break;
    default:
      const auto* plain = std::ranges::find(kPlainKinds, type.kind(), &KindPair::second);
      if (plain == kPlainKinds.end())
        throw Error(ErrorCode::kUnsupported, "ORC cannot hold the type " + type.to_string());
      of_kind(plain->first);
  }
  message.integers(field::kChildren, children);
  return message;
}

}  // namespace jaldi
