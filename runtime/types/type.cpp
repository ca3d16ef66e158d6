#include "runtime/types/type.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/error.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

struct KindInfo {
  std::string_view name;
  Storage storage;
};

// In the order of TypeKind.
constexpr std::array<KindInfo, 21> kKinds{{
    {"void", Storage::kInt8},
    {"boolean", Storage::kInt8},
    {"tinyint", Storage::kInt8},
    {"smallint", Storage::kInt16},
    {"int", Storage::kInt32},
    {"bigint", Storage::kInt64},
    {"decimal", Storage::kInt128},
    {"float", Storage::kFloat},
    {"double", Storage::kDouble},
    {"string", Storage::kString},
    {"varchar", Storage::kString},
    {"char", Storage::kString},
    {"binary", Storage::kString},
    {"date", Storage::kInt32},
    {"timestamp", Storage::kInt128},
    {"timestamp with local time zone", Storage::kInt128},
    {"interval_year_month", Storage::kInt32},
    {"interval_day_time", Storage::kInt128},
    {"array", Storage::kList},
    {"map", Storage::kList},
    {"struct", Storage::kStruct},
}};

const KindInfo& info(TypeKind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

void check_range(const std::string& what, int value, int least, int most) {
  if (value >= least && value <= most) return;
  throw Error(ErrorCode::kType, what + " must be from " + std::to_string(least) + " to " +
                                    std::to_string(most) + ", not " + std::to_string(value));
}

std::string field_name_text(const std::string& name) {
  if (!name.empty() && name.find_first_of(":,<>` ") == std::string::npos) return name;
  std::string quoted = "`";
  for (const char letter : name) quoted.append(letter == '`' ? 2 : 1, letter);
  return quoted + "`";
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : text_(text), rest_(text) {}

  Type parse_whole() {
    Type type = parse(0);
    if (!trim(rest_).empty()) fail("its end");
    return type;
  }

 private:
  static constexpr int kMaxDepth = 256;

  Type parse(int depth) {
    if (depth > kMaxDepth) throw Error(ErrorCode::kLimit, "a type is nested more than 256 deep");
    const TypeKind kind = parse_kind();
    switch (kind) {
      case TypeKind::kDecimal: return parse_decimal();
      case TypeKind::kVarchar: return Type::varchar(parse_length());
      case TypeKind::kChar: return Type::fixed_char(parse_length());
      case TypeKind::kTimestampLocalTz: return Type(kind).in_time_zone(parse_zone());
      case TypeKind::kArray:
      case TypeKind::kMap:
      case TypeKind::kStruct: {
        expect('<');
        Type type = parse_members(kind, depth + 1);
        expect('>');
        return type;
      }
      default: return kind;
    }
  }

  Type parse_members(TypeKind kind, int depth) {
    if (kind == TypeKind::kArray) return Type::array(parse(depth));
    if (kind == TypeKind::kMap) {
      Type key = parse(depth);
      expect(',');
      return Type::map(std::move(key), parse(depth));
    }
    std::vector<Field> fields;
    while (!trim(rest_).starts_with('>')) {
      if (!fields.empty()) expect(',');
      std::string name = parse_field_name();
      expect(':');
      fields.push_back({std::move(name), parse(depth)});
    }
    return Type::structure(std::move(fields));
  }

  TypeKind parse_kind() {
    const std::string_view name = take_until("(),<>");
    const auto* found = std::ranges::find_if(
        kKinds, [&](const KindInfo& kind) { return equals_ignoring_case(kind.name, name); });
    if (found == kKinds.end()) fail("a type's name");
    return static_cast<TypeKind>(found - kKinds.begin());
  }

  Type parse_decimal() {
    if (!accept('(')) return Type::decimal(10, 0);
    const int precision = parse_number();
    const int scale = accept(',') ? parse_number() : 0;
    expect(')');
    return Type::decimal(precision, scale);
  }

  std::string parse_zone() {
    if (!accept('(')) return {};
    expect('\'');
    const std::string_view zone = take_until("'");
    expect('\'');
    expect(')');
    return std::string(zone);
  }

  int parse_length() {
    expect('(');
    const int length = parse_number();
    expect(')');
    return length;
  }

  int parse_number() {
    const std::string_view digits = take_until(",)");
    int number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc{} || end != digits.end()) fail("a number");
    return number;
  }

  std::string parse_field_name() {
    if (!accept('`')) return std::string(take_until(":"));
    std::string name;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      if (rest_.starts_with("``")) {
        rest_.remove_prefix(1);
      } else if (rest_.starts_with('`')) {
        break;
      }
      name += rest_.front();
    }
    expect('`');
    return name;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return trim(taken);
  }

  bool accept(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!accept(symbol)) fail(std::string{'\'', symbol, '\''});
  }

  [[noreturn]] void fail(const std::string& expected) const {
    throw Error(ErrorCode::kSyntax, "'" + std::string(text_) + "' is not a type: expected " + expected);
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Type Type::decimal(int precision, int scale) {
  check_range("a DECIMAL's precision", precision, 1, kMaxPrecision);
  check_range("a DECIMAL's scale", scale, 0, precision);
  Type type(TypeKind::kDecimal);
  type.size_ = static_cast<std::uint16_t>(precision);
  type.scale_ = static_cast<std::uint8_t>(scale);
  return type;
}

Type Type::varchar(int length) {
  check_range("a VARCHAR's length", length, 1, 65535);
  Type type(TypeKind::kVarchar);
  type.size_ = static_cast<std::uint16_t>(length);
  return type;
}

Type Type::fixed_char(int length) {
  check_range("a CHAR's length", length, 1, 255);
  Type type(TypeKind::kChar);
  type.size_ = static_cast<std::uint16_t>(length);
  return type;
}

Type Type::array(Type element) {
  Type type = structure({{"", std::move(element)}});
  type.kind_ = TypeKind::kArray;
  return type;
}

Type Type::map(Type key, Type value) {
  Type type = array(structure({{"key", std::move(key)}, {"value", std::move(value)}}));
  type.kind_ = TypeKind::kMap;
  return type;
}

Type Type::structure(std::vector<Field> fields) {
  Type type(TypeKind::kStruct);
  type.fields_ = std::make_shared<const std::vector<Field>>(std::move(fields));
  return type;
}

const Type& Type::element() const { return fields_->front().type; }
const std::vector<Field>& Type::fields() const { return *fields_; }

std::string Type::time_zone() const { return fields_ ? fields_->front().name : ""; }

Type Type::in_time_zone(const std::string& zone) const {
  Type type = *this;
  if (kind_ == TypeKind::kTimestampLocalTz) {
    type.fields_ = zone.empty() ? nullptr : structure({{zone, {}}}).fields_;
  } else if (is_nested()) {
    std::vector<Field> members = fields();
    for (Field& member : members) member.type = member.type.in_time_zone(zone);
    type.fields_ = structure(std::move(members)).fields_;
  }
  return type;
}

Storage Type::storage() const {
  return kind_ == TypeKind::kDecimal && size_ <= kMaxInt64Precision ? Storage::kInt64 : info(kind_).storage;
}

std::string Type::to_string() const {
  std::string name(info(kind_).name);
  switch (kind_) {
    case TypeKind::kDecimal: return name + "(" + std::to_string(size_) + "," + std::to_string(scale_) + ")";
    case TypeKind::kVarchar:
    case TypeKind::kChar: return name + "(" + std::to_string(size_) + ")";
    case TypeKind::kTimestampLocalTz: return fields_ ? name + "('" + time_zone() + "')" : name;
    case TypeKind::kArray: return name + "<" + element().to_string() + ">";
    case TypeKind::kMap:
      return name + "<" + element().fields()[0].type.to_string() + "," +
             element().fields()[1].type.to_string() + ">";
    case TypeKind::kStruct: {
      std::vector<std::string> members;
      for (const Field& field : fields())
        members.push_back(field_name_text(field.name) + ":" + field.type.to_string());
      return name + "<" + join(members, ",") + ">";
    }
    default: return name;
  }
}

bool Type::operator==(const Type& other) const {
  return kind_ == other.kind_ && size_ == other.size_ && scale_ == other.scale_ &&
         (fields_ == other.fields_ || (fields_ && other.fields_ && *fields_ == *other.fields_));
}

Type parse_type(std::string_view text) { return TypeParser(text).parse_whole(); }

}  // namespace jaldi
