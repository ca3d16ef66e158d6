#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "operators/formats/orc/orc_spec.h"
#include "operators/formats/orc/proto_builder.h"
#include "runtime/types/type.h"

namespace jaldi {

/// A column's place in a file's tree of types, counted in preorder.
using OrcColumnId = std::uint32_t;

struct OrcType {
  orc_spec::Kind kind = orc_spec::Kind::kUnknown;
  std::vector<OrcColumnId> children;
  std::vector<std::string_view> field_names;
  std::uint32_t length = 0;
  /// 0 for Hive 0.11's decimals, which had no scale of their own.
  std::uint32_t precision = 0;
  std::uint32_t scale = 0;
};

/// The scale at which Hive 0.11's decimals are read.
inline constexpr int kUnscaledDecimalScale = 18;

/// Throws Damage unless they form a tree. The names point into `messages`.
std::vector<OrcType> parse_orc_types(std::span<const std::string_view> messages);

/// Throws kUnsupported for a type that Hive lacks. A union becomes a struct of its tag and a field for each
/// choice.
Type from_orc(std::span<const OrcType> types, OrcColumnId column);

/// Throws kUnsupported for a type that ORC lacks.
ProtoBuilder orc_type_message(const Type& type, std::span<const OrcColumnId> children);

}  // namespace jaldi
