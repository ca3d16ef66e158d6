#pragma once

#include <span>
#include <string_view>

#include "runtime/types/type.h"

namespace jaldi {

/// How clients know one of Hive's types.
struct WireType {
  TypeKind kind;
  std::string_view name;
  /// In HiveServer2's protocol.
  int id;
  /// In java.sql.Types.
  int jdbc_id;
  /// Its most digits or characters, or 0.
  int size = 0;
};

std::span<const WireType> wire_types();
const WireType& wire_type(TypeKind kind);

}  // namespace jaldi
