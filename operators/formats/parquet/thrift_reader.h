#pragma once

#include <cstdint>
#include <string_view>

#include "operators/formats/byte_cursor.h"
#include "operators/formats/parquet/thrift_type.h"

namespace jaldi {

/// Walks over Thrift's compact encoding without building objects. Throws Damage.
class ThriftReader : public ByteCursor, ThriftTypes {
 public:
  explicit ThriftReader(std::string_view bytes) : ByteCursor(bytes, "its metadata") {}

  /// Calls `on_field(id)` for each field of a struct. It reads the value, or does nothing to have it skipped.
  template <typename OnField>
  void read_struct(OnField on_field) {
    expect(type_ == kStruct);
    int id = 0;
    for (std::uint8_t header = read_byte(); header != 0; header = read_byte()) {
      id = header >> 4 ? id + (header >> 4) : static_cast<std::int16_t>(read_zigzag());
      const std::uint8_t type = type_ = header & 15;
      const char* value = position();
      on_field(id);
      if (position() == value) skip(type, 0);
    }
  }

  /// Calls `on_element()`, which must read or skip it, for each element of a list.
  template <typename OnElement>
  void read_list(OnElement on_element) {
    expect(type_ == kList);
    const auto [type, size] = read_list_header();
    for (std::uint64_t i = 0; i < size; ++i) {
      type_ = type;
      on_element();
    }
  }

  [[nodiscard]] bool read_bool() const { return type_ == kTrue; }
  /// In a list it has a byte of its own.
  bool read_bool_element() { return read_byte() == kTrue; }
  std::int64_t read_integer() {
    expect(type_ >= kInt16 && type_ <= kInt64);
    return read_zigzag();
  }
  /// An integer that may not be negative.
  std::uint64_t read_size() {
    const std::int64_t size = read_integer();
    expect(size >= 0);
    return size;
  }
  std::string_view read_binary() {
    expect(type_ == kBinary);
    return take(read_varint());
  }
  /// Skips a struct, and returns its bytes for another reader.
  std::string_view skip_struct() {
    expect(type_ == kStruct);
    const char* begin = position();
    skip_fields(0);
    return {begin, position()};
  }

 private:
  static constexpr int kMaxDepth = 64;

  struct ListHeader {
    std::uint8_t type;
    std::uint64_t size;
  };

  ListHeader read_list_header();
  void skip(std::uint8_t type, int depth);
  void skip_element(std::uint8_t type, int depth);
  void skip_fields(int depth);

  /// Of the value that comes next.
  std::uint8_t type_ = kStruct;
};

}  // namespace jaldi
