#pragma once

#include <cstring>
#include <string_view>

#include "runtime/memory/buffer.h"

namespace jaldi {

/// Bytes that grow at their end. Unlike a std::string it hands out room without filling it, and that room is
/// padded as any Buffer is.
class ByteBuffer {
 public:
  /// Room for that many more bytes, which count once end_at() has said where they end.
  char* room(std::size_t bytes) {
    if (!buffer_ || size_ + bytes > buffer_.size()) buffer_.grow(size_ + bytes, size_);
    return buffer_.data<char>() + size_;
  }
  void end_at(const char* end) { size_ = end - buffer_.data<char>(); }

  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void append_byte(std::uint8_t byte) {
    *room(1) = static_cast<char>(byte);
    ++size_;
  }
  void append_varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) append_byte(value | 0x80);
    append_byte(value);
  }
  void clear() { size_ = 0; }

  [[nodiscard]] char* data() const { return buffer_.data<char>(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }
  [[nodiscard]] std::size_t allocated_bytes() const { return buffer_.size(); }

 private:
  Buffer buffer_;
  std::size_t size_ = 0;
};

}  // namespace jaldi
