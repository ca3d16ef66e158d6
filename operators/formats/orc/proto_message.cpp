#include "operators/formats/orc/proto_message.h"

#include <cstring>

#include "operators/formats/orc/varint.h"

namespace jaldi {
namespace {

enum WireType { kVarint = 0, kFixed64 = 1, kWithLength = 2, kFixed32 = 5 };

[[noreturn]] void throw_malformed() { throw_damaged("its metadata is malformed"); }

ByteCursor cursor_over(std::string_view bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return {first, first + bytes.size()};
}

std::uint64_t take_integer(ByteCursor& in) {
  std::uint64_t value = 0;
  if (!in.take_varint(value)) throw_malformed();
  return value;
}

std::string_view take_bytes(ByteCursor& in, std::uint64_t size) {
  if (size > in.left()) throw_malformed();
  in.next += size;
  return {reinterpret_cast<const char*>(in.next - size), size};
}

}  // namespace

template <typename OnField>
void ProtoMessage::for_each_field(OnField on_field) const {
  for (ByteCursor in = cursor_over(bytes_); in.left() > 0;) {
    const std::uint64_t tag = take_integer(in);
    FieldValue value;
    switch (tag % 8) {
      case kVarint: value.integer = take_integer(in); break;
      case kFixed64: std::memcpy(&value.integer, take_bytes(in, 8).data(), 8); break;
      case kWithLength: value.bytes = take_bytes(in, take_integer(in)); break;
      case kFixed32: take_bytes(in, 4); break;
      default: throw_malformed();
    }
    if (tag / 8 == 0) throw_malformed();
    if (tag / 8 < last_.size()) on_field(static_cast<int>(tag / 8), value);
  }
}

ProtoMessage::ProtoMessage(std::string_view bytes) : bytes_(bytes) {
  for_each_field([&](int number, const FieldValue& value) {
    last_[number] = value;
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
    for (ByteCursor packed = cursor_over(value.bytes); packed.left() > 0;)
      values.push_back(take_integer(packed));
  });
  return values;
}

}  // namespace jaldi
