#pragma once

#include <string_view>

#include "operators/formats/byte_buffer.h"
#include "operators/formats/orc/proto_message.h"

namespace jaldi {

/// Writes the fields of a message of Protocol Buffers.
class ProtoBuilder {
 public:
  template <typename Integer>
  ProtoBuilder& integer(int number, Integer value) {
    out_.append_varint(number * 8 + ProtoMessage::kVarint);
    out_.append_varint(static_cast<std::uint64_t>(value));
    return *this;
  }
  ProtoBuilder& floating(int number, double value) {
    out_.append_varint(number * 8 + ProtoMessage::kFixed64);
    out_.append({reinterpret_cast<const char*>(&value), sizeof value});
    return *this;
  }
  ProtoBuilder& bytes(int number, std::string_view value) {
    out_.append_varint(number * 8 + ProtoMessage::kWithLength);
    out_.append_varint(value.size());
    out_.append(value);
    return *this;
  }
  ProtoBuilder& message(int number, const ProtoBuilder& value) { return bytes(number, value.view()); }
  template <typename Range>
  ProtoBuilder& integers(int number, const Range& values) {
    ByteBuffer packed;
    for (const std::uint64_t value : values) packed.append_varint(value);
    return packed.size() > 0 ? bytes(number, packed.view()) : *this;
  }

  [[nodiscard]] std::string_view view() const { return out_.view(); }

 private:
  ByteBuffer out_;
};

}  // namespace jaldi
