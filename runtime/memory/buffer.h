#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace jaldi {

/// Shared bytes. Whoever allocates them fills them; once they are in a Column nobody writes to them.
/// kPadding bytes past the end may always be read, and past the end of an allocation also written,
/// so that kernels need no scalar tail.
class Buffer {
 public:
  static constexpr std::size_t kPadding = 64;

  Buffer() = default;
  /// Uninitialised and 64-byte aligned. Not charged to a MemoryBudget: whoever holds on to it reserves.
  static Buffer allocate(std::size_t bytes);
  static Buffer zeroed(std::size_t bytes);
  static Buffer copy_of(const void* data, std::size_t bytes);
  template <typename T>
  static Buffer of(std::size_t count) {
    return allocate(count * sizeof(T));
  }
  template <typename T>
  static Buffer copy_of(std::span<const T> values) {
    return copy_of(values.data(), values.size_bytes());
  }

  template <typename T = std::byte>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(data_.get());
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  explicit operator bool() const { return data_ != nullptr; }
  /// Whether no other Buffer shares these bytes, so that they can be filled again.
  [[nodiscard]] bool is_unique() const;

  /// The size of the whole allocation, which a slice keeps alive.
  [[nodiscard]] std::size_t allocated_bytes() const;

  /// Shares the allocation.
  [[nodiscard]] Buffer slice(std::size_t offset, std::size_t bytes) const {
    return {std::shared_ptr<std::byte>(data_, data_.get() + offset), bytes};
  }
  /// Makes room for `bytes`, at least doubling, and keeps the first `keep` bytes.
  void grow(std::size_t bytes, std::size_t keep);

 private:
  Buffer(std::shared_ptr<std::byte> data, std::size_t size) : data_(std::move(data)), size_(size) {}

  std::shared_ptr<std::byte> data_;
  std::size_t size_ = 0;
};

/// Reusable room for a kernel's temporary values.
template <typename T>
class Scratch {
 public:
  /// At least `count` values, padded like any Buffer. What was there before may be lost.
  T* get(std::size_t count) {
    if (!buffer_ || buffer_.size() < count * sizeof(T)) buffer_.grow(count * sizeof(T), 0);
    return buffer_.data<T>();
  }

 private:
  Buffer buffer_;
};

}  // namespace jaldi
