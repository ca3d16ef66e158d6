#pragma once

#include <cstdint>

namespace jaldi {

/// The types of Thrift's compact encoding, by its numbers.
struct ThriftTypes {
  enum : std::uint8_t {
    kTrue = 1,
    kFalse,
    kByte,
    kInt16,
    kInt32,
    kInt64,
    kDouble,
    kBinary,
    kList,
    kSet,
    kMap,
    kStruct,
    kUuid
  };
};

}  // namespace jaldi
