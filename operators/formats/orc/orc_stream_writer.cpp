#include "operators/formats/orc/orc_stream_writer.h"

#include <algorithm>

#include "operators/formats/orc/run_encoder.h"
#include "operators/formats/orc/run_headers.h"
#include "runtime/columns/bitmap.h"

namespace jaldi {
namespace {

using orc_spec::kChunkHeaderBytes;

/// What ORC's own writers choose for speed.
constexpr int kLevel = 1;
/// About what zstd needs, which is the most.
constexpr std::size_t kCodecBytes = 512 << 10;

}  // namespace

void OrcDeflater::deflate(std::string_view bytes, std::vector<Buffer>& chunks) {
  if (!codec_ && !bytes.empty()) chunks.push_back(Buffer::copy_of(bytes.data(), bytes.size()));
  for (std::size_t at = 0; codec_ && at < bytes.size(); at += chunk_bytes_) {
    // Fewer save next to nothing, and a small file has dozens of them, each with a codec's tables to build.
    constexpr std::size_t kFewestCompressedBytes = 256;
    const std::string_view bare = bytes.substr(at, chunk_bytes_);
    std::string_view body = bare;
    if (bare.size() >= kFewestCompressedBytes) {
      if (!compressor_) compressor_ = make_compressor(*codec_, kLevel);
      char* room = compressed_.get(compressor_->bound(bare.size()));
      if (const std::size_t size = compressor_->compress(bare, room); size < bare.size()) body = {room, size};
    }
    const std::size_t header = body.size() * 2 + (body.size() == bare.size());
    const Buffer& chunk = chunks.emplace_back(Buffer::allocate(kChunkHeaderBytes + body.size()));
    std::memcpy(chunk.data(), &header, kChunkHeaderBytes);
    std::memcpy(chunk.data() + kChunkHeaderBytes, body.data(), body.size());
  }
}

std::size_t OrcDeflater::allocated_bytes() const { return compressor_ ? kCodecBytes + chunk_bytes_ : 0; }

void OrcDeflater::free_memory() {
  compressor_.reset();
  compressed_ = {};
}

void OrcStreamWriter::deflate_whole_chunks() {
  const std::size_t rest = pending_.size() % deflater_.chunk_bytes();
  const std::size_t whole = pending_.size() - rest;
  const std::size_t known = chunks_.size();
  deflater_.deflate(pending_.view().substr(0, whole), chunks_);
  for (const Buffer& chunk : std::span(chunks_).subspan(known)) stored_size_ += chunk.size();
  std::memmove(pending_.data(), pending_.data() + whole, rest);
  pending_.end_at(pending_.data() + rest);
}

void OrcStreamWriter::write_integers(std::span<const std::int64_t> values, bool is_signed) {
  write([&](ByteBuffer& out) { append_integer_runs(values, is_signed, out); });
}

void OrcStreamWriter::write_bits(const std::uint64_t* bitmap, std::size_t count) {
  const std::size_t total = last_bit_count_ + count;
  std::vector<std::uint64_t> words(total / 64 + 1);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::uint64_t word = bitmap != nullptr && i < bitmap_words(count) ? bitmap[i] : ~0ULL;
    words[i] = with_bytes_mirrored(last_bits_ | word << last_bit_count_);
    last_bits_ = word >> 1 >> (63 - last_bit_count_);
  }
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.data());
  write([&](ByteBuffer& out) { append_byte_runs({bytes, total / 8}, out); });
  last_bit_count_ = total % 8;
  last_bits_ = with_bytes_mirrored(bytes[total / 8]) & ((1U << last_bit_count_) - 1);
}

void OrcStreamWriter::mark() {
  if (deflater_.compresses()) positions_.push_back(stored_size_);
  positions_.push_back(deflater_.compresses() ? pending_.size() : size());
  if (shape_ >= Shape::kRuns) positions_.push_back(0);
  if (shape_ == Shape::kBits) positions_.push_back(last_bit_count_);
}

std::span<const std::uint64_t> OrcStreamWriter::position(std::size_t entry) const {
  const std::size_t size = (deflater_.compresses() ? 2 : 1) + static_cast<std::size_t>(shape_);
  return positions_.empty() ? std::span(positions_) : std::span(positions_).subspan(entry * size, size);
}

std::vector<Buffer> OrcStreamWriter::finish() {
  if (last_bit_count_ > 0) write_bits(nullptr, 8 - last_bit_count_);
  deflater_.deflate(pending_.view(), chunks_);
  pending_ = {};
  return std::move(chunks_);
}

}  // namespace jaldi
