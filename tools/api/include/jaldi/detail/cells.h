#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "jaldi/error.h"

// Columns as plain memory, so that reading and writing a value is inlined into the user's own loop.

namespace jaldi::api::detail {

__extension__ using Int128 = __int128;

/// A C++ type, described for the library, which matches it with columns.
struct Shape {
  enum class Kind { kValue, kArray, kMap, kRecord };

  Kind kind = Kind::kValue;
  /// A value's type, in HiveQL.
  std::string type = {};
  /// An array's element, a map's entry, or a record's fields.
  std::vector<Shape> members = {};
  /// The name of a struct's field.
  std::string name = {};
  bool is_optional = false;
  /// It points into the batch that it was read from.
  bool borrows = false;
};

/// A string in a column. A short one is inline and padded with zeros; a long one has its first 4 bytes
/// inline, and then its address.
struct Text {
  static constexpr std::uint32_t kInlineSize = 12;

  std::uint32_t size;
  char prefix[4];
  std::uint64_t rest;
};

/// The rows of `members[0]` that one array or map holds.
struct Range {
  std::uint32_t offset;
  std::uint32_t size;
};

/// A column to read, laid out as its Shape is.
struct JALDI_API Cells {
  template <typename T>
  [[nodiscard]] const T& at(std::size_t row) const {
    return static_cast<const T*>(values)[row];
  }
  [[nodiscard]] bool is_null(std::size_t row) const {
    return validity != nullptr && ((validity[row / 64] >> (row % 64)) & 1) == 0;
  }
  [[nodiscard]] std::string_view text_at(std::size_t row) const {
    const Text& text = at<Text>(row);
    const char* inline_bytes = reinterpret_cast<const char*>(&text) + sizeof text.size;
    return {text.size <= Text::kInlineSize ? inline_bytes : reinterpret_cast<const char*>(text.rest),
            text.size};
  }
  [[noreturn]] void refuse_null() const;
  [[noreturn]] void refuse_range() const;

  const void* values = nullptr;
  const std::uint64_t* validity = nullptr;
  std::vector<Cells> members;
  std::string name;
};

/// A column to write, laid out as its Shape is. Whoever hands out a row number has made room for it.
class Slots {
 public:
  template <typename T>
  void set(std::size_t row, const T& value) {
    static_cast<T*>(values_)[row] = value;
  }
  void set_text(std::size_t row, std::string_view text) {
    if (text.size() > Text::kInlineSize) return set_long_text(row, text);
    if (text.empty()) return set(row, Text{});
    // Sizes are hard to predict, so nothing below branches on them. Single bytes cover a text of up to 3, and
    // loads of 4 that overlap cover a longer one; for a short one, those read zeros instead.
    static constexpr unsigned char kZeros[4] = {};
    const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
    const std::uint64_t size = text.size();
    const std::uint64_t last = std::min<std::uint64_t>(size - 1, 2);
    const std::uint64_t few = bytes[0] | bytes[last / 2] << (last / 2 * 8) | bytes[last] << (last * 8);
    const unsigned char* const sources[] = {kZeros, bytes};
    const unsigned char* words = sources[size >= 4];
    const std::uint64_t end = std::max<std::uint64_t>(size, 4);
    const std::uint64_t middle = std::min<std::uint64_t>(end - 4, 4);
    const std::uint64_t half_gap = 4 * (12 - end);
    const std::uint64_t rest = (load_four(words + middle) >> (32 - 8 * middle)) |
                               (load_four(words + end - 4) << 32 >> half_gap >> half_gap);
    const std::uint64_t head = size | (few | load_four(words)) << 32;
    set(2 * row, head);
    set(2 * row + 1, rest);
  }
  [[nodiscard]] Slots& member(std::size_t index) const { return *members_[index]; }

  virtual void set_null(std::size_t row) = 0;
  /// Makes the row an array or a map of `size` new rows of member(0), and returns the first.
  virtual std::size_t set_list(std::size_t row, std::size_t size) = 0;

 protected:
  ~Slots() = default;
  virtual void set_long_text(std::size_t row, std::string_view text) = 0;

  void* values_ = nullptr;
  std::vector<Slots*> members_;

 private:
  static std::uint64_t load_four(const unsigned char* bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
};

}  // namespace jaldi::api::detail
