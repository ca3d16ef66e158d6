#pragma once

#include <string_view>
#include <vector>

#include "runtime/memory/buffer.h"
#include "runtime/types/native.h"

namespace jaldi {

/// Owns the bytes of long strings, at addresses that never change. Not thread-safe.
class StringArena {
 public:
  char* allocate(std::size_t bytes) {
    if (bytes > room_ || next_ == nullptr) add_block(bytes);
    char* result = next_;
    next_ += bytes;
    room_ -= bytes;
    return result;
  }

  StringRef copy(std::string_view text) {
    if (text.size() <= StringRef::kInlineSize) return StringRef(text);
    return StringRef(
        {static_cast<char*>(std::memcpy(allocate(text.size()), text.data(), text.size())), text.size()});
  }
  StringRef copy(const StringRef& text) { return text.is_inline() ? text : copy(text.view()); }

  /// Makes the next block exactly this large, when the total is known.
  void reserve(std::size_t bytes);
  /// For FlatParts::string_data.
  [[nodiscard]] const std::vector<Buffer>& blocks() const { return blocks_; }
  [[nodiscard]] std::size_t allocated_bytes() const { return allocated_bytes_; }

 private:
  void add_block(std::size_t at_least);

  std::vector<Buffer> blocks_;
  char* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t allocated_bytes_ = 0;
};

}  // namespace jaldi
