#pragma once

#include <utility>

#include "operators/formats/byte_buffer.h"
#include "operators/formats/parquet/thrift_type.h"

namespace jaldi {

/// Appends one struct in Thrift's compact encoding. Its fields come in ascending order.
class ThriftWriter : public ThriftTypes {
 public:
  /// `write_fields` is given the writer of the struct's fields.
  template <typename WriteFields>
  static void write_struct(ByteBuffer& out, WriteFields write_fields) {
    ThriftWriter fields(out);
    write_fields(fields);
    out.append_byte(0);
  }
  static void write_integer(ByteBuffer& out, std::int64_t value) {
    out.append_varint(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
  }
  static void write_binary(ByteBuffer& out, std::string_view bytes) {
    out.append_varint(bytes.size());
    out.append(bytes);
  }

  void boolean(int id, bool value) { begin_field(id, value ? kTrue : kFalse); }
  void byte(int id, std::uint8_t value) { begin_field(id, kByte).append_byte(value); }
  /// Enumerators too.
  template <typename T>
  void int32(int id, T value) {
    write_integer(begin_field(id, kInt32), static_cast<std::int64_t>(value));
  }
  void int64(int id, std::uint64_t value) {
    write_integer(begin_field(id, kInt64), static_cast<std::int64_t>(value));
  }
  void binary(int id, std::string_view bytes) { write_binary(begin_field(id, kBinary), bytes); }
  template <typename WriteFields>
  void structure(int id, WriteFields write_fields) {
    write_struct(begin_field(id, kStruct), write_fields);
  }
  void empty_structure(int id) { begin_field(id, kStruct).append_byte(0); }

  /// The caller appends the elements to what this returns.
  ByteBuffer& list(int id, std::uint8_t element_type, std::size_t size) {
    constexpr std::size_t kLongList = 15;
    begin_field(id, kList).append_byte(std::min(size, kLongList) << 4 | element_type);
    if (size >= kLongList) out_.append_varint(size);
    return out_;
  }
  /// Calls `write_fields(fields, item)` for each item.
  template <typename Items, typename WriteFields>
  void structures(int id, const Items& items, WriteFields write_fields) {
    list(id, kStruct, std::size(items));
    for (const auto& item : items)
      write_struct(out_, [&](ThriftWriter& fields) { write_fields(fields, item); });
  }

 private:
  explicit ThriftWriter(ByteBuffer& out) : out_(out) {}

  /// No field of Parquet's is more than 15 after the one before it.
  ByteBuffer& begin_field(int id, std::uint8_t type) {
    out_.append_byte((id - std::exchange(last_id_, id)) << 4 | type);
    return out_;
  }

  ByteBuffer& out_;
  int last_id_ = 0;
};

}  // namespace jaldi
