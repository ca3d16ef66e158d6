#pragma once

#include <deque>
#include <optional>

#include "runtime/memory/buffer.h"
#include "runtime/types/type.h"

namespace jaldi {

enum class AvroKind : std::uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kRecord,
  kEnum,
  kArray,
  kMap,
  kFixed,
  kUnion,
};

/// One type of an Avro schema.
struct AvroType {
  struct Member {
    std::string name;
    std::vector<std::string> aliases;
    const AvroType* type = nullptr;
    /// Checked JSON, which lives as long as the schema; empty if there is none.
    std::string_view default_value;
    std::string doc;
  };

  /// The one branch of a union that is not null, if there is just one; otherwise this type.
  [[nodiscard]] const AvroType& without_null() const;
  /// For a timestamp's logical type, or else 0.
  [[nodiscard]] std::int64_t nanos_per_unit() const;
  /// Such as "long" or "record": for messages.
  [[nodiscard]] std::string_view kind_name() const;

  AvroKind kind = AvroKind::kNull;
  /// A record's fields.
  std::vector<Member> members;
  /// A union's branches, an array's items or a map's values.
  std::vector<const AvroType*> children;
  std::vector<std::string> symbols;
  /// What an enum's readers take for a symbol that they lack.
  std::optional<std::string> default_symbol;
  /// A fixed's bytes.
  std::size_t size = 0;
  /// In lower case.
  std::string logical_type;
  int precision = 0;
  int scale = 0;
  int max_length = 0;
  /// Whether its values take no bytes at all.
  bool is_empty = false;
};

/// A parsed schema of rows. Named types may be shared, but none holds itself.
class AvroSchema {
 public:
  /// Throws kInvalid, or kUnsupported for a recursive type. The message says what is wrong with "the schema".
  explicit AvroSchema(std::string_view json);
  AvroSchema(AvroSchema&&) = default;

  /// A record, or a union of one and null.
  [[nodiscard]] const AvroType& root() const { return *root_; }

  /// With `as_hive`, logical types that Hive does not know, such as timestamp-micros, count as what holds
  /// them. Throws kUnsupported for a union of types that have none in common.
  [[nodiscard]] Schema columns(bool as_hive) const;

 private:
  Buffer text_;
  std::deque<AvroType> types_;
  const AvroType* root_;
};

/// The schema that Hive gives a table with these columns. Throws kUnsupported for a name or type that Avro
/// lacks.
std::string avro_schema_text(const Schema& columns);

}  // namespace jaldi
