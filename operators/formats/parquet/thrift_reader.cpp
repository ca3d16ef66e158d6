#include "operators/formats/parquet/thrift_reader.h"

namespace jaldi {

ThriftReader::ListHeader ThriftReader::read_list_header() {
  const std::uint8_t header = read_byte();
  return {static_cast<std::uint8_t>(header & 15), header >> 4 == 15 ? read_varint() : header >> 4U};
}

void ThriftReader::skip(std::uint8_t type, int depth) {
  // A field's header holds its truth value.
  if (type != kTrue && type != kFalse) skip_element(type, depth);
}

void ThriftReader::skip_element(std::uint8_t type, int depth) {
  expect(depth < kMaxDepth);
  switch (type) {
    case kTrue:
    case kFalse:
    case kByte: take(1); return;
    case kInt16:
    case kInt32:
    case kInt64: read_varint(); return;
    case kDouble: take(8); return;
    case kUuid: take(16); return;
    case kBinary: take(read_varint()); return;
    case kStruct: return skip_fields(depth + 1);
    case kList:
    case kSet:
      for (auto [element, left] = read_list_header(); left > 0; --left) skip_element(element, depth + 1);
      return;
    case kMap: {
      std::uint64_t left = read_varint();
      for (const std::uint8_t types = left > 0 ? read_byte() : 0; left > 0; --left) {
        skip_element(types >> 4, depth + 1);
        skip_element(types & 15, depth + 1);
      }
      return;
    }
    default: throw_malformed();
  }
}

void ThriftReader::skip_fields(int depth) {
  for (std::uint8_t header = read_byte(); header != 0; header = read_byte()) {
    if (header >> 4 == 0) read_varint();
    const std::uint8_t type = header & 15;
    if (type >= kInt16 && type <= kInt64) {  // Most fields are, and this saves them a call.
      read_varint();
    } else {
      skip(type, depth);
    }
  }
}

}  // namespace jaldi
