#include "operators/formats/orc/orc_stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/error.h"

namespace jaldi {

OrcStream::OrcStream(OrcInflater& inflater, ByteExtent extent)
    : chunks_(inflater, extent),
      extent_(extent),
      is_compressed_(inflater.decompressor != nullptr),
      next_offset_(extent.offset) {}

std::uint64_t OrcStream::offset_of(StreamPosition position) const {
  if (position[0] > extent_.size) throw_damaged("its row index points past the end of a stream");
  return extent_.offset + position[0];
}

void OrcStream::seek(StreamPosition position) {
  std::uint64_t offset = offset_of(position);
  std::uint64_t passed = is_compressed_ ? position[1] : 0;
  if (!is_compressed_ && offset > chunk_.stored.offset && offset < chunk_.stored.end()) {
    passed = offset - chunk_.stored.offset;
    offset = chunk_.stored.offset;
  }
  if (chunk_.buffer && offset == chunk_.stored.offset && passed <= chunk_.size()) {
    cursor_ = {chunk_.bytes() + passed, chunk_.bytes() + chunk_.size()};
    next_offset_ = chunk_.stored.end();
    passed_bytes_ = 0;
    is_steady_ = true;
    return;
  }
  is_steady_ = chunk_.buffer && offset == chunk_.stored.end();
  cursor_ = {};
  next_offset_ = offset;
  passed_bytes_ = passed;
}

void OrcStream::extend() {
  const std::size_t left = cursor_.left();
  if (left > OrcChunk::kHeadroom) throw_damaged("a run is too long");
  // Unless it is needed, the old chunk goes first, so that the new one can have its place in the cache.
  if (left == 0) chunk_ = {};
  OrcChunk next = chunks_.read(next_offset_, std::exchange(is_steady_, true));
  if (passed_bytes_ > next.size()) throw_damaged("its row index points past the end of a chunk");
  if (left > 0) std::memcpy(next.bytes() - left, cursor_.next, left);
  chunk_ = std::move(next);
  cursor_ = {chunk_.bytes() + std::exchange(passed_bytes_, 0) - left, chunk_.bytes() + chunk_.size()};
  next_offset_ = chunk_.stored.end();
}

void OrcStream::skip_bytes(std::uint64_t bytes) {
  for (; bytes > cursor_.left(); extend()) {
    bytes -= cursor_.left();
    cursor_.next = cursor_.end;
  }
  cursor_.next += bytes;
}

Buffer OrcStream::read_up_to(std::uint64_t bytes) {
  constexpr std::uint64_t kTrustedBytes = 1 << 20;
  Buffer result = Buffer::allocate(bytes <= kTrustedBytes ? bytes : 0);
  std::size_t filled = 0;
  while (filled < bytes && (cursor_.left() > 0 || next_offset_ < extent_.end())) {
    if (cursor_.left() == 0) extend();
    const std::size_t some = std::min<std::uint64_t>(cursor_.left(), bytes - filled);
    result.grow(filled + some, filled);
    std::memcpy(result.data() + filled, cursor_.next, some);
    cursor_.next += some;
    filled += some;
  }
  return result.slice(0, filled);
}

Buffer OrcStream::read_bytes(std::uint64_t bytes) {
  Buffer result = read_up_to(bytes);
  if (result.size() < bytes) throw_damaged("a stream ends before its rows do");
  return result;
}

Buffer OrcStream::read_to_end() {
  constexpr std::uint64_t kMostBytes = 1 << 30;
  Buffer result = read_up_to(kMostBytes);
  if (result.size() == kMostBytes)
    throw Error(ErrorCode::kLimit, "a part of its metadata takes 1 GiB or more");
  return result;
}

}  // namespace jaldi
