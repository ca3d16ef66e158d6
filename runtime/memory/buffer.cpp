#include "runtime/memory/buffer.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>

#include "runtime/memory/allocator.h"

namespace jaldi {

/// Not in an unnamed namespace: the module for S3 makes Buffers too, and its deleter must be the same type.
struct BufferAllocation {
  std::size_t bytes;
  void operator()(std::byte* data) const { free_aligned(data); }
};

Buffer Buffer::allocate(std::size_t bytes) {
  // A whole number of lines, so that mimalloc's blocks are aligned without further slack.
  const std::size_t padded = (bytes + kPadding + kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment;
  void* data = padded > bytes ? allocate_aligned(padded) : nullptr;
  if (data == nullptr) throw std::bad_alloc();
  return {std::shared_ptr<std::byte>(static_cast<std::byte*>(data), BufferAllocation{padded}), bytes};
}

Buffer Buffer::zeroed(std::size_t bytes) {
  Buffer buffer = allocate(bytes);
  std::memset(buffer.data(), 0, bytes + kPadding);
  return buffer;
}

Buffer Buffer::copy_of(const void* data, std::size_t bytes) {
  Buffer buffer = allocate(bytes);
  if (bytes > 0) std::memcpy(buffer.data(), data, bytes);
  return buffer;
}

bool Buffer::is_unique() const {
  if (data_.use_count() != 1) return false;
  // use_count() is a relaxed load. Dropping a copy acquires, so that other threads' reads have ended.
  std::shared_ptr<std::byte>(data_).reset();
  return true;
}

std::size_t Buffer::allocated_bytes() const {
  return data_ ? std::get_deleter<BufferAllocation>(data_)->bytes : 0;
}

void Buffer::grow(std::size_t bytes, std::size_t keep) {
  if (data_ && bytes <= size_) return;
  Buffer larger = allocate(std::max(bytes, 2 * size_));
  if (keep > 0) std::memcpy(larger.data(), data(), keep);
  *this = std::move(larger);
}

}  // namespace jaldi
