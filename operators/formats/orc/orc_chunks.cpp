#include "operators/formats/orc/orc_chunks.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "operators/formats/orc/orc_errors.h"
#include "runtime/io/warm_files.h"

namespace jaldi {
namespace {

using orc_spec::kChunkHeaderBytes;

constexpr std::size_t kTailBytes = 16 << 10;
constexpr std::size_t kTransferBytes = 256 << 10;
/// For all of a reader's columns together.
constexpr std::size_t kMostReadAheadBytes = 16 << 20;
/// A seam whose other split is pruned is never taken.
constexpr std::size_t kMostSeamBytes = 16 << 20;

OrcChunk allocate_chunk(ByteExtent stored, std::size_t bytes) {
  return {stored, Buffer::allocate(OrcChunk::kHeadroom + bytes)};
}

OrcChunk copy_chunk(ByteExtent stored, const std::uint8_t* bytes, std::size_t size) {
  OrcChunk chunk = allocate_chunk(stored, size);
  std::memcpy(chunk.bytes(), bytes, size);
  return chunk;
}

}  // namespace

std::optional<Codec> orc_codec(orc_spec::Compression compression) {
  using enum orc_spec::Compression;
  switch (compression) {
    case kNone: return std::nullopt;
    case kZlib: return Codec::kDeflate;
    case kSnappy: return Codec::kSnappy;
    case kLzo: return Codec::kLzo;
    case kLz4: return Codec::kLz4;
    case kZstd: return Codec::kZstd;
    case kBrotli: return Codec::kBrotli;
  }
  throw_damaged("its codec is unknown");
}

OrcSource::OrcSource(std::unique_ptr<InputFile> input)
    : file(std::move(input)),
      last_bytes(Buffer::allocate(std::min<std::uint64_t>(file->size(), kTailBytes))) {
  file->read_at(file->size() - last_bytes.size(), last_bytes.size(), last_bytes.data());
}

void OrcSource::read(ByteExtent extent, void* out) const {
  const std::uint64_t size = file->size();
  if (extent.offset > size || extent.size > size - extent.offset) throw_damaged("data lies past its end");
  if (size - extent.offset > last_bytes.size()) return file->read_at(extent.offset, extent.size, out);
  std::memcpy(out, last_bytes.data() + last_bytes.size() - (size - extent.offset), extent.size);
}

std::optional<OrcChunk> SeamChunks::take(std::uint64_t offset) {
  const std::lock_guard lock(mutex_);
  auto node = chunks_.extract(offset);
  if (!node) return std::nullopt;
  bytes_ -= node.mapped().size();
  return std::move(node.mapped());
}

void SeamChunks::leave(const OrcChunk& chunk) {
  if (take(chunk.stored.offset)) return;  // Both splits have inflated it.
  OrcChunk copy = copy_chunk(chunk.stored, chunk.bytes(), chunk.size());
  const std::lock_guard lock(mutex_);
  if (bytes_ < kMostSeamBytes && chunks_.emplace(chunk.stored.offset, std::move(copy)).second)
    bytes_ += chunk.size();
}

OrcInflater::OrcInflater(const OrcSource& from, std::size_t columns, SeamChunks* shared)
    : source(from), seams(shared) {
  if (!source.codec) return;
  decompressor = make_decompressor(*source.codec);
  const std::size_t affordable = kMostReadAheadBytes / source.chunk_bytes / std::max<std::size_t>(columns, 1);
  chunks_at_once = std::clamp<std::size_t>(affordable, 1, decompressor->blocks_at_once());
}

OrcChunk OrcChunkReader::read(std::uint64_t offset, bool is_steady) {
  if (offset >= stream_.end()) throw_damaged("a stream ends before its rows do");
  if (!inflater_.decompressor) {
    const ByteExtent stored{offset, std::min<std::uint64_t>(stream_.end() - offset, kTransferBytes / 2)};
    OrcChunk chunk = allocate_chunk(stored, stored.size);
    inflater_.source.read(stored, chunk.bytes());
    return chunk;
  }
  while (!inflated_.empty() && inflated_.front().stored.offset != offset) inflated_.pop_front();
  // A chunk's reader writes to its headroom, so the cache has copies of its own.
  const WarmFile* warm = inflater_.source.file->warm();
  const auto kept = warm ? warm->find<OrcChunk>(offset) : nullptr;
  if (kept && inflated_.empty() && kept->stored.end() <= stream_.end())
    return copy_chunk(kept->stored, kept->bytes(), kept->size());
  if (inflated_.empty())
    inflate_from(offset, is_steady || offset == first_seam_ ? inflater_.chunks_at_once : 1);
  OrcChunk chunk = std::move(inflated_.front());
  inflated_.pop_front();
  if (warm && !kept) {
    warm->offer(offset, std::make_shared<OrcChunk>(copy_chunk(chunk.stored, chunk.bytes(), chunk.size())),
                chunk.buffer.size());
  }
  return chunk;
}

void OrcChunkReader::inflate_from(std::uint64_t offset, std::size_t chunks) {
  std::vector<Buffer> inputs;
  std::vector<CompressedBlock> blocks;
  std::vector<OrcChunk*> targets;
  for (; blocks.size() < chunks && inflated_.size() <= blocks.size() + 1 && offset < stream_.end() &&
         (inflated_.empty() || offset <= last_seam_);
       offset = inflated_.back().stored.end()) {
    if (auto left = is_seam(offset) ? inflater_.seams->take(offset) : std::nullopt) {
      inflated_.push_back(std::move(*left));
      continue;
    }
    std::uint32_t header = 0;
    std::memcpy(&header, stored_bytes({offset, kChunkHeaderBytes}).data(), kChunkHeaderBytes);
    const ByteExtent stored{offset, kChunkHeaderBytes + header / 2};
    const Buffer& input = inputs.emplace_back(stored_bytes({offset + kChunkHeaderBytes, header / 2}));
    if (const bool is_bare = header % 2 == 1; is_bare) {
      inflated_.push_back(copy_chunk(stored, input.data<std::uint8_t>(), input.size()));
      continue;
    }
    OrcChunk& chunk = inflated_.emplace_back(allocate_chunk(stored, inflater_.source.chunk_bytes));
    blocks.push_back({{input.data<std::uint8_t>(), input.size()}, {chunk.bytes(), chunk.size()}});
    targets.push_back(&chunk);
  }
  if (!inflater_.decompressor->inflate_within(blocks)) throw_damaged("a chunk cannot be decompressed");
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    OrcChunk& chunk = *targets[i];
    chunk.buffer = chunk.buffer.slice(0, OrcChunk::kHeadroom + blocks[i].output.size());
    if (is_seam(chunk.stored.offset)) inflater_.seams->leave(chunk);
  }
}

Buffer OrcChunkReader::stored_bytes(ByteExtent extent) {
  if (extent.end() > stream_.end()) throw_damaged("a chunk runs past the end of its stream");
  const std::uint64_t window_end = window_offset_ + window_.size();
  if (extent.offset < window_offset_ || extent.end() > window_end) {
    const bool continues = extent.offset >= window_offset_ && extent.offset <= window_end && window_;
    const std::size_t one_chunk = inflater_.source.chunk_bytes + kChunkHeaderBytes;
    const std::uint64_t useful_end = last_seam_ == kNoSeam ? stream_.end() : last_seam_ + one_chunk;
    const std::uint64_t end =
        std::clamp(std::min(extent.offset + (continues ? kTransferBytes : one_chunk), useful_end),
                   extent.end(), stream_.end());
    const std::size_t kept = continues ? window_end - extent.offset : 0;
    Buffer window = Buffer::allocate(end - extent.offset);
    if (kept > 0) std::memcpy(window.data(), window_.data() + window_.size() - kept, kept);
    inflater_.source.read({extent.offset + kept, window.size() - kept}, window.data() + kept);
    window_ = std::move(window);
    window_offset_ = extent.offset;
  }
  return window_.slice(extent.offset - window_offset_, extent.size);
}

}  // namespace jaldi
