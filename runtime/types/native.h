#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "runtime/error.h"
#include "runtime/types/type.h"

// The C++ types in which columns hold their values.

namespace jaldi {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, Type::kMaxPrecision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

inline constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr std::int64_t kNanosPerDay = 86'400 * kNanosPerSecond;

/// A 16-byte string. Up to 12 bytes are held inline and padded with zeros; a longer string keeps its
/// first 4 bytes inline and points at memory that its column keeps alive.
class StringRef {
 public:
  static constexpr std::uint32_t kInlineSize = 12;

  StringRef() = default;
  explicit StringRef(std::string_view text) : head_(text.size()) {
    if (text.size() > kInlineSize) {
      std::memcpy(inline_bytes(), text.data(), 4);
      tail_ = reinterpret_cast<std::uintptr_t>(text.data());
    } else if (!text.empty()) {
      std::memcpy(inline_bytes(), text.data(), text.size());
    }
  }

  /// The same without branches, for when 12 bytes can be read at `data` whatever the size.
  static StringRef from_padded(const char* data, std::uint32_t size) {
    std::uint32_t prefix = 0;
    std::uint64_t rest = 0;
    std::memcpy(&prefix, data, 4);
    std::memcpy(&rest, data + 4, 8);
    const auto& mask = kInlineMasks[std::min(size, kInlineSize)];
    StringRef result;
    result.head_ = size | ((std::uint64_t{prefix} << 32) & mask[0]);
    result.tail_ = size > kInlineSize ? reinterpret_cast<std::uintptr_t>(data) : rest & mask[1];
    return result;
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(head_); }
  [[nodiscard]] bool is_inline() const { return size() <= kInlineSize; }
  /// Points into this object when it is inline, so it must not be called on a temporary.
  [[nodiscard]] const char* data() const& {
    return is_inline() ? reinterpret_cast<const char*>(this) + 4 : reinterpret_cast<const char*>(tail_);
  }
  [[nodiscard]] std::string_view view() const& { return {data(), size()}; }
  void data() const&& = delete;
  void view() const&& = delete;

  /// A long string whose bytes were copied to `copy`.
  [[nodiscard]] StringRef moved_to(const char* copy) const {
    StringRef result = *this;
    result.tail_ = reinterpret_cast<std::uintptr_t>(copy);
    return result;
  }

  /// The size and the first 4 bytes.
  [[nodiscard]] std::uint64_t head() const { return head_; }
  /// The other 8 inline bytes, or the address.
  [[nodiscard]] std::uint64_t tail() const { return tail_; }

  friend bool operator==(const StringRef& left, const StringRef& right) {
    if (left.head_ != right.head_) return false;
    return left.tail_ == right.tail_ ||
           (!left.is_inline() && std::memcmp(left.data(), right.data(), left.size()) == 0);
  }
  /// By unsigned bytes, which for UTF-8 is by code point.
  friend std::strong_ordering operator<=>(const StringRef& left, const StringRef& right) {
    const auto left_prefix = __builtin_bswap32(left.head_ >> 32);
    const auto right_prefix = __builtin_bswap32(right.head_ >> 32);
    return left_prefix != right_prefix ? left_prefix <=> right_prefix : left.view() <=> right.view();
  }

 private:
  static constexpr auto kInlineMasks = [] {
    std::array<std::array<std::uint64_t, 2>, kInlineSize + 1> masks{};
    for (std::size_t size = 0; size <= kInlineSize; ++size) {
      for (std::size_t byte = 4; byte < 4 + size; ++byte) masks[size][byte / 8] |= 0xFFULL << (byte % 8 * 8);
    }
    return masks;
  }();

  char* inline_bytes() { return reinterpret_cast<char*>(this) + 4; }

  std::uint64_t head_ = 0;
  std::uint64_t tail_ = 0;
};

/// One ARRAY or MAP: a range of rows of the column's child.
struct ListRange {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

template <typename T>
inline constexpr bool kIsInteger = std::is_integral_v<T> || std::is_same_v<T, Int128>;

/// Calls `function.template operator()<T>()` with the C++ type of a storage that is not nested.
template <typename Function>
decltype(auto) visit_primitive(Storage storage, Function&& function) {
  switch (storage) {
    case Storage::kInt8: return function.template operator()<std::int8_t>();
    case Storage::kInt16: return function.template operator()<std::int16_t>();
    case Storage::kInt32: return function.template operator()<std::int32_t>();
    case Storage::kInt64: return function.template operator()<std::int64_t>();
    case Storage::kInt128: return function.template operator()<Int128>();
    case Storage::kFloat: return function.template operator()<float>();
    case Storage::kDouble: return function.template operator()<double>();
    case Storage::kString: return function.template operator()<StringRef>();
    default: internal_error("a nested type where a primitive one is needed");
  }
}

constexpr std::size_t width_of(Storage storage) {
  constexpr std::array<std::size_t, 10> kWidths{1, 2, 4, 8, 16, 4, 8, 16, 8, 0};
  return kWidths[static_cast<std::size_t>(storage)];
}

/// For code that only moves values: calls `function.template operator()<T>()` with a type of the right
/// width. Does nothing for kStruct.
template <typename Function>
void visit_width(Storage storage, Function&& function) {
  switch (width_of(storage)) {
    case 1: return function.template operator()<std::uint8_t>();
    case 2: return function.template operator()<std::uint16_t>();
    case 4: return function.template operator()<std::uint32_t>();
    case 8: return function.template operator()<std::uint64_t>();
    case 16: return function.template operator()<UInt128>();
    default: return;
  }
}

/// The order of sorting, grouping and join keys: NaN equals itself and is largest, and -0.0 equals 0.0.
template <typename T>
std::weak_ordering compare_keys(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    if (left < right) return std::weak_ordering::less;
    if (left > right) return std::weak_ordering::greater;
    return (left != left) <=> (right != right);
  } else {
    return left <=> right;
  }
}

}  // namespace jaldi
