#include "tools/server/wire_types.h"

#include <algorithm>
#include <array>

namespace jaldi {

std::span<const WireType> wire_types() {
  using enum TypeKind;
  constexpr int kOther = 1111;
  static constexpr auto kTypes = std::to_array<WireType>({
      {kVoid, "VOID", 16, 0},
      {kBoolean, "BOOLEAN", 0, 16},
      {kTinyInt, "TINYINT", 1, -6, 3},
      {kSmallInt, "SMALLINT", 2, 5, 5},
      {kInt, "INT", 3, 4, 10},
      {kBigInt, "BIGINT", 4, -5, 19},
      {kFloat, "FLOAT", 5, 6, 7},
      {kDouble, "DOUBLE", 6, 8, 15},
      {kString, "STRING", 7, 12, INT32_MAX},
      {kChar, "CHAR", 19, 1, 255},
      {kVarchar, "VARCHAR", 18, 12, 65535},
      {kDate, "DATE", 17, 91, 10},
      {kTimestamp, "TIMESTAMP", 8, 93, 29},
      {kTimestampLocalTz, "TIMESTAMP WITH LOCAL TIME ZONE", 22, kOther, 31},
      {kIntervalYearMonth, "INTERVAL_YEAR_MONTH", 20, kOther},
      {kIntervalDayTime, "INTERVAL_DAY_TIME", 21, kOther},
      {kBinary, "BINARY", 9, -2, INT32_MAX},
      {kDecimal, "DECIMAL", 15, 3, Type::kMaxPrecision},
      {kArray, "ARRAY", 10, 2003},
      {kMap, "MAP", 11, 2000},
      {kStruct, "STRUCT", 12, 2002},
  });
  return kTypes;
}

const WireType& wire_type(TypeKind kind) { return *std::ranges::find(wire_types(), kind, &WireType::kind); }

}  // namespace jaldi
