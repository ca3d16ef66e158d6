#include "operators/formats/orc/run_stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/columns/bitmap.h"

namespace jaldi {

void RunStream::seek(StreamPosition position) {
  OrcStream::seek(position);
  unread_ = {};
  passed_values_ = position[OrcStream::position_size()];
}

Buffer RunStream::read(std::size_t count) {
  if (count == 0) return Buffer::allocate(0);
  for (std::uint64_t passed = std::exchange(passed_values_, 0); passed > 0;)
    passed -= read(std::min<std::uint64_t>(passed, kLongestRun)).size() / format_.width;
  const std::size_t width = format_.width;
  if (std::size_t done = unread_.size() / width; done < count) {
    const Buffer values = Buffer::allocate((count + kRunSlack) * width);
    if (done > 0) std::memcpy(values.data(), unread_.data(), unread_.size());
    while ((done += decode_runs(format_, cursor(), count - done, values.data() + done * width)) < count)
      extend();
    unread_ = values.slice(0, done * width);
  }
  Buffer values = unread_.slice(0, count * width);
  unread_ = unread_.slice(values.size(), unread_.size() - values.size());
  return values;
}

void BitStream::seek(StreamPosition position) {
  RunStream::seek(position);
  const std::uint64_t passed = position[RunStream::position_size()];
  if (passed > 8) throw_damaged("its row index points past the end of a byte");
  used_bits_ = 8 + passed;
}

Buffer BitStream::read_bitmap(std::size_t count) {
  const std::size_t words = bitmap_words(count);
  Buffer bitmap = Buffer::of<std::uint64_t>(words + 1);
  if (count == 0) return bitmap;
  const Buffer bytes = read((used_bits_ + count - 1) / 8);
  auto* joined = bitmap.data<std::uint8_t>();
  joined[0] = last_byte_;
  std::memcpy(joined + 1, bytes.data(), bytes.size());
  last_byte_ = joined[bytes.size()];
  auto* out = bitmap.data<std::uint64_t>();
  for (std::size_t i = 0; i <= words; ++i) out[i] = with_bytes_mirrored(out[i]);
  for (std::size_t i = 0; i < words; ++i) out[i] = out[i] >> used_bits_ | out[i + 1] << (64 - used_bits_);
  used_bits_ += count - 8 * bytes.size();
  return bitmap;
}

}  // namespace jaldi
