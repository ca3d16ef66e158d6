#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace jaldi {

enum class TypeKind : std::uint8_t {
  kVoid,  ///< The type of a bare NULL.
  kBoolean,
  kTinyInt,
  kSmallInt,
  kInt,
  kBigInt,
  kDecimal,
  kFloat,
  kDouble,
  kString,
  kVarchar,
  kChar,  ///< Held without trailing spaces; padded only when printed.
  kBinary,
  kDate,               ///< Days since 1970, proleptic Gregorian.
  kTimestamp,          ///< Nanoseconds since 1970 on a wall clock.
  kTimestampLocalTz,   ///< Nanoseconds since 1970 in UTC.
  kIntervalYearMonth,  ///< Months.
  kIntervalDayTime,    ///< Nanoseconds.
  kArray,
  kMap,
  kStruct,
};

/// How one value is held in a column.
enum class Storage : std::uint8_t {
  kInt8,    ///< VOID, BOOLEAN (0 or 1), TINYINT
  kInt16,   ///< SMALLINT
  kInt32,   ///< INT, DATE, INTERVAL YEAR TO MONTH
  kInt64,   ///< BIGINT, DECIMAL up to 18 digits
  kInt128,  ///< longer DECIMAL, timestamps, INTERVAL DAY TO SECOND
  kFloat,
  kDouble,
  kString,  ///< StringRef
  kList,    ///< ListRange; a MAP is a list of (key, value) structs
  kStruct,  ///< no values of its own
};

struct Field;

/// A SQL type. Immutable, and cheap to copy.
class Type {
 public:
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxInt64Precision = 18;

  Type() = default;
  /// For kinds without parameters.
  Type(TypeKind kind) : kind_(kind) {}  // NOLINT(google-explicit-constructor)

  /// These three throw kType if a parameter is out of Hive's range.
  static Type decimal(int precision, int scale);
  static Type varchar(int length);
  static Type fixed_char(int length);
  static Type array(Type element);
  static Type map(Type key, Type value);
  static Type structure(std::vector<Field> fields);

  [[nodiscard]] TypeKind kind() const { return kind_; }
  [[nodiscard]] int precision() const { return size_; }
  [[nodiscard]] int scale() const { return scale_; }
  [[nodiscard]] int length() const { return size_; }
  /// An ARRAY's element, or a MAP's STRUCT<key, value>.
  [[nodiscard]] const Type& element() const;
  [[nodiscard]] const std::vector<Field>& fields() const;

  /// The zone in which a TIMESTAMP WITH LOCAL TIME ZONE is read and shown; empty for the machine's.
  [[nodiscard]] std::string time_zone() const;
  /// The same type with that zone, at any depth. Tables declare none, and a statement puts in its own.
  [[nodiscard]] Type in_time_zone(const std::string& zone) const;

  [[nodiscard]] Storage storage() const;
  [[nodiscard]] bool is_integer() const { return is_between(TypeKind::kTinyInt, TypeKind::kBigInt); }
  [[nodiscard]] bool is_floating() const { return is_between(TypeKind::kFloat, TypeKind::kDouble); }
  [[nodiscard]] bool is_numeric() const { return is_between(TypeKind::kTinyInt, TypeKind::kDouble); }
  /// STRING, VARCHAR or CHAR.
  [[nodiscard]] bool is_text() const { return is_between(TypeKind::kString, TypeKind::kChar); }
  [[nodiscard]] bool is_nested() const { return kind_ >= TypeKind::kArray; }

  /// As Hive's DESCRIBE spells it, such as "map<string,decimal(10,2)>".
  [[nodiscard]] std::string to_string() const;

  bool operator==(const Type& other) const;

 private:
  [[nodiscard]] bool is_between(TypeKind first, TypeKind last) const {
    return kind_ >= first && kind_ <= last;
  }

  TypeKind kind_ = TypeKind::kVoid;
  std::uint8_t scale_ = 0;
  std::uint16_t size_ = 0;
  /// A time zone is the name of the only field.
  std::shared_ptr<const std::vector<Field>> fields_;
};

struct Field {
  std::string name;
  Type type;

  bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

/// Reads what Type::to_string writes, in any letter case. Throws kSyntax.
Type parse_type(std::string_view text);

}  // namespace jaldi
