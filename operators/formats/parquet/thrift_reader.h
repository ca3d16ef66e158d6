#pragma once

#include <cstdint>
#include <string_view>

#include "operators/formats/parquet/damage.h"
#include "operators/formats/parquet/thrift_type.h"

namespace jaldi {

/// Walks over Thrift's compact encoding without building objects. Throws Damage.
class ThriftReader : ThriftTypes {
 public:
  /// Thrown when the bytes end too soon, which more of them might cure.
  struct Truncated : Damage {
    Truncated() : Damage("its metadata ends too soon") {}
  };

  explicit ThriftReader(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  [[nodiscard]] const char* position() const { return next_; }

  /// Calls `on_field(id)` for each field of a struct. It reads the value, or does nothing to have it skipped.
  template <typename OnField>
  void read_struct(OnField on_field) {
    expect(type_ == kStruct);
    int id = 0;
    for (std::uint8_t header = read_byte(); header != 0; header = read_byte()) {
      id = header >> 4 ? id + (header >> 4) : static_cast<std::int16_t>(unzigzag(read_varint()));
      const std::uint8_t type = type_ = header & 15;
      const char* value = next_;
      on_field(id);
      if (next_ == value) skip(type, 0);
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
    return unzigzag(read_varint());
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
    const char* begin = next_;
    skip_fields(0);
    return {begin, next_};
  }

 private:
  static constexpr int kMaxDepth = 64;

  struct ListHeader {
    std::uint8_t type;
    std::uint64_t size;
  };

  static void expect(bool condition) {
    if (!condition) throw_malformed();
  }
  [[noreturn]] static void throw_malformed();
  [[noreturn]] static void throw_truncated();
  static std::int64_t unzigzag(std::uint64_t value) {
    return static_cast<std::int64_t>((value >> 1) ^ -(value & 1));
  }

  std::uint8_t read_byte() {
    if (next_ == end_) throw_truncated();
    return *next_++;
  }
  std::uint64_t read_varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint8_t byte = read_byte();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    throw_malformed();
  }
  std::string_view take(std::uint64_t bytes) {
    if (bytes > static_cast<std::uint64_t>(end_ - next_)) throw_truncated();
    next_ += bytes;
    return {next_ - bytes, bytes};
  }
  ListHeader read_list_header();
  void skip(std::uint8_t type, int depth);
  void skip_element(std::uint8_t type, int depth);
  void skip_fields(int depth);

  const char* next_;
  const char* end_;
  /// Of the value that comes next.
  std::uint8_t type_ = kStruct;
};

}  // namespace jaldi
