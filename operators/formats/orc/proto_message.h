#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/memory/buffer.h"

namespace jaldi {

/// A message of Protocol Buffers, read in place and without a schema: ORC's metadata is large, and a scan
/// wants little of it. The bytes must outlive it. Fields are numbered below 16. Throws Damage.
class ProtoMessage {
 public:
  enum WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kWithLength = 2, kFixed32 = 5 };

  ProtoMessage() = default;
  explicit ProtoMessage(std::string_view bytes);
  explicit ProtoMessage(const Buffer& bytes) : ProtoMessage({bytes.data<char>(), bytes.size()}) {}

  [[nodiscard]] bool has(int number) const { return (present_ >> number & 1) != 0; }
  /// These give 0 or no bytes for a field that is missing. A double comes as its bits.
  [[nodiscard]] std::uint64_t integer(int number) const { return last_[number].integer; }
  [[nodiscard]] std::string_view bytes(int number) const { return last_[number].bytes; }
  [[nodiscard]] ProtoMessage message(int number) const { return ProtoMessage(bytes(number)); }

  /// The values of a repeated field.
  [[nodiscard]] std::vector<std::string_view> all_bytes(int number) const;
  [[nodiscard]] std::vector<std::uint64_t> all_integers(int number) const;

 private:
  struct FieldValue {
    std::uint64_t integer = 0;
    /// Null unless the value has a length.
    std::string_view bytes;
  };

  template <typename OnField>
  void for_each_field(OnField on_field) const;

  std::string_view bytes_;
  std::array<FieldValue, 16> last_;
  std::uint32_t present_ = 0;
};

}  // namespace jaldi
