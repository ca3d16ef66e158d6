#pragma once

#include <bit>
#include <utility>

#include "operators/formats/avro/avro_schema.h"
#include "runtime/error.h"
#include "runtime/utf8.h"

namespace jaldi {

/// Reads Avro's binary encoding, and never past the end. Damage throws kData, with the cause alone.
class AvroCursor {
 public:
  AvroCursor(const char* at, const char* end) : at_(at), end_(end) {}

  [[nodiscard]] const char* at() const { return at_; }
  [[nodiscard]] std::size_t left() const { return end_ - at_; }

  std::int64_t read_long() {
    std::uint64_t zigzag = 0;
    for (int shift = 0; shift < 64 && at_ < end_; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(*at_++);
      zigzag |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
    }
    damaged("a number does not end");
  }

  std::size_t read_index(std::size_t count) {
    const auto index = static_cast<std::uint64_t>(read_long());
    if (index >= count) damaged("a union or an enum has no such choice");
    return index;
  }

  std::string_view read_fixed(std::uint64_t size) {
    if (size > left()) damaged("a value runs past the end of its block");
    return {std::exchange(at_, at_ + size), size};
  }
  std::string_view read_bytes() { return read_fixed(read_long()); }

  /// Calls `read_item()` for each item of an array or a map.
  template <typename ReadItem>
  void read_items(const AvroType& list, ReadItem read_item) {
    for (std::int64_t count = 0; (count = read_long()) != 0;) {
      if (count < 0) read_long();  // The items' size.
      const auto items = static_cast<std::uint64_t>(count < 0 ? -count : count);
      if (list.kind == AvroKind::kArray && list.children[0]->is_empty) count_empty_values(items);
      for (std::uint64_t i = 0; i < items; ++i) read_item();
    }
  }

  [[gnu::always_inline]] void skip(const AvroType& declared) {
    const AvroType& type = declared.kind == AvroKind::kUnion
                               ? *declared.children[read_index(declared.children.size())]
                               : declared;
    switch (type.kind) {
      case AvroKind::kNull: return;
      case AvroKind::kBoolean: read_fixed(1); return;
      case AvroKind::kInt:
      case AvroKind::kLong:
      case AvroKind::kEnum: return skip_long();
      case AvroKind::kFloat: read_fixed(sizeof(float)); return;
      case AvroKind::kDouble: read_fixed(sizeof(double)); return;
      case AvroKind::kBytes:
      case AvroKind::kString: read_bytes(); return;
      case AvroKind::kFixed: read_fixed(type.size); return;
      default: skip_nested(type);
    }
  }

  /// Values that take no bytes are bounded by nothing else.
  void count_empty_values(std::uint64_t count) {
    if (count > empty_values_left_) damaged("a block has over 4 million values of no size");
    empty_values_left_ -= count;
  }

  [[noreturn, gnu::cold]] static void damaged(const char* cause) {
    throw Error(ErrorCode::kData, std::string("it is damaged: ") + cause);
  }

 private:
  /// With no branch on its size, which could not be predicted.
  void skip_long() {
    std::uint64_t word = kHighBits;
    if (left() >= sizeof word) std::memcpy(&word, at_, sizeof word);
    const std::uint64_t last_bytes = ~word & kHighBits;
    if (last_bytes == 0) return void(read_long());
    at_ += std::countr_zero(last_bytes) / 8 + 1;
  }

  [[gnu::noinline]] void skip_nested(const AvroType& type) {
    if (type.is_empty) return;
    for (const AvroType::Member& member : type.members) skip(*member.type);
    if (type.kind == AvroKind::kRecord) return;
    read_items(type, [&] {
      if (type.kind == AvroKind::kMap) read_bytes();
      skip(*type.children[0]);
    });
  }

  const char* at_;
  const char* end_;
  std::uint64_t empty_values_left_ = 4 << 20;
};

inline void append_avro_long(std::int64_t value, std::string& out) {
  auto zigzag = static_cast<std::uint64_t>(value << 1 ^ value >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) out += static_cast<char>(zigzag | 0x80);
  out += static_cast<char>(zigzag);
}

inline void append_avro_bytes(std::string_view bytes, std::string& out) {
  append_avro_long(std::ssize(bytes), out);
  out += bytes;
}

}  // namespace jaldi
