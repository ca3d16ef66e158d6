#include "operators/formats/orc/proto_message.h"

#include <cstring>

#include "operators/formats/byte_cursor.h"

namespace jaldi {
namespace {

constexpr char kSubject[] = "its metadata";

}  // namespace

template <typename OnField>
void ProtoMessage::for_each_field(OnField on_field) const {
  for (ByteCursor in(bytes_, kSubject); in.bytes_left() > 0;) {
    const std::uint64_t tag = in.read_varint();
    FieldValue value;
    switch (tag % 8) {
      case kVarint: value.integer = in.read_varint(); break;
      case kFixed64: std::memcpy(&value.integer, in.take(8).data(), 8); break;
      case kWithLength: value.bytes = in.take(in.read_varint()); break;
      case kFixed32: in.take(4); break;
      default: in.throw_malformed();
    }
    in.expect(tag / 8 != 0);
    if (tag / 8 < last_.size()) on_field(static_cast<int>(tag / 8), value);
  }
}

ProtoMessage::ProtoMessage(std::string_view bytes) : bytes_(bytes) {
  for_each_field([&](int number, const FieldValue& value) {
    // A value of the wrong kind hides none of the right kind.
    if (value.bytes.data() == nullptr) last_[number].integer = value.integer;
    if (value.bytes.data() != nullptr) last_[number].bytes = value.bytes;
    present_ |= 1U << number;
  });
}

std::vector<std::string_view> ProtoMessage::all_bytes(int number) const {
  std::vector<std::string_view> values;
  for_each_field([&](int found, const FieldValue& value) {
    if (found == number && value.bytes.data() != nullptr) values.push_back(value.bytes);
  });
  return values;
}

std::vector<std::uint64_t> ProtoMessage::all_integers(int number) const {
  std::vector<std::uint64_t> values;
  for_each_field([&](int found, const FieldValue& value) {
    if (found != number) return;
    if (value.bytes.data() == nullptr) values.push_back(value.integer);
    for (ByteCursor packed(value.bytes, kSubject); packed.bytes_left() > 0;)
      values.push_back(packed.read_varint());
  });
  return values;
}

}  // namespace jaldi
