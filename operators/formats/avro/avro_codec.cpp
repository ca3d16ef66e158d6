#include "operators/formats/avro/avro_codec.h"

#include <arrow/result.h>
#include <arrow/util/compression.h>
#include <libdeflate.h>

#include "operators/formats/arrow/arrow_bridge.h"
#include "operators/formats/avro/avro_cursor.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxBlockBytes = 1 << 30;
constexpr std::size_t kLeastRoom = 64 << 10;
constexpr std::string_view kDamaged = "it is damaged";
constexpr std::string_view kWriting = "cannot compress an Avro block";

const std::uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

void make_room(Buffer& out, std::size_t filled, std::size_t more) {
  if (filled + more > kMaxBlockBytes) throw Error(ErrorCode::kLimit, "it has a block of more than 1 GiB");
  if (!out || out.size() < filled + more) out.grow(filled + more, filled);
}

/// What follows a block that Snappy compressed.
std::string checksum_of(std::string_view block) {
  const std::uint32_t big_endian = __builtin_bswap32(libdeflate_crc32(0, block.data(), block.size()));
  return {reinterpret_cast<const char*>(&big_endian), sizeof big_endian};
}

}  // namespace

struct AvroCodec::Deflate {
  static constexpr int kLevel = 3;

  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor{
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor};
};

AvroCodec::AvroCodec(std::string name) : name_(std::move(name)) {
  for (const auto& [known, compression] : {std::pair("snappy", arrow::Compression::SNAPPY),
                                           {"bzip2", arrow::Compression::BZ2},
                                           {"zstandard", arrow::Compression::ZSTD}}) {
    if (name_ == known) codec_ = value_or_throw(arrow::util::Codec::Create(compression), name_);
  }
  if (name_ == "deflate") {
    deflate_ = std::make_unique<Deflate>();
    if (!deflate_->decompressor || !deflate_->compressor) throw std::bad_alloc();
  }
  if (codec_ || deflate_ || name_ == "null") return;
  throw Error(ErrorCode::kUnsupported,
              "the Avro codec '" + name_ +
                  "' is not supported; the codecs are null, deflate, snappy, bzip2 and zstandard");
}

AvroCodec::~AvroCodec() = default;

std::size_t AvroCodec::decompress(std::string_view block, Buffer& out, std::size_t filled) {
  if (deflate_) return decompress_deflate(block, out, filled);
  if (codec_)
    return name_ == "snappy" ? decompress_snappy(block, out, filled) : decompress_stream(block, out, filled);
  make_room(out, filled, block.size());
  return filled + block.copy(out.data<char>() + filled, block.size());
}

std::size_t AvroCodec::decompress_deflate(std::string_view block, Buffer& out, std::size_t filled) {
  for (std::size_t room = kLeastRoom;; room = 2 * (out.size() - filled)) {
    make_room(out, filled, room);
    std::size_t size = 0;
    const auto result =
        libdeflate_deflate_decompress(deflate_->decompressor.get(), block.data(), block.size(),
                                      out.data() + filled, out.size() - filled, &size);
    if (result == LIBDEFLATE_SUCCESS) return filled + size;
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE) AvroCursor::damaged("a block does not inflate");
  }
}

std::size_t AvroCodec::decompress_snappy(std::string_view block, Buffer& out, std::size_t filled) {
  constexpr std::size_t kChecksumBytes = 4;
  constexpr std::size_t kBestRatio = 32;
  const std::string_view body = block.substr(0, block.size() - std::min(block.size(), kChecksumBytes));
  // Snappy begins with the size, which is spelled as Avro spells numbers but for their sign.
  const std::int64_t signed_size = AvroCursor(body.begin(), body.end()).read_long();
  const auto size = static_cast<std::uint64_t>(signed_size << 1 ^ signed_size >> 63);
  if (size > kBestRatio * body.size()) AvroCursor::damaged("a block does not inflate");
  make_room(out, filled, size);
  value_or_throw(codec_->Decompress(std::ssize(body), bytes_of(body), static_cast<std::int64_t>(size),
                                    out.data<std::uint8_t>() + filled),
                 kDamaged);
  if (!block.ends_with(checksum_of({out.data<char>() + filled, size})))
    AvroCursor::damaged("a block has the wrong checksum");
  return filled + size;
}

std::size_t AvroCodec::decompress_stream(std::string_view block, Buffer& out, std::size_t filled) {
  const auto stream = value_or_throw(codec_->MakeDecompressor(), kDamaged);
  while (!stream->IsFinished() || !block.empty()) {
    if (stream->IsFinished()) throw_if_failed(stream->Reset(), kDamaged);
    make_room(out, filled, kLeastRoom);
    const auto step = value_or_throw(
        stream->Decompress(std::ssize(block), bytes_of(block), kLeastRoom, out.data<std::uint8_t>() + filled),
        kDamaged);
    if (step.bytes_read == 0 && step.bytes_written == 0)
      AvroCursor::damaged("a compressed block is cut short");
    block.remove_prefix(step.bytes_read);
    filled += step.bytes_written;
  }
  return filled;
}

std::string AvroCodec::compress(std::string_view block) {
  if (codec_ && name_ != "snappy") return compress_stream(block);
  std::string out;
  if (deflate_) {
    out.resize(libdeflate_deflate_compress_bound(deflate_->compressor.get(), block.size()));
    out.resize(libdeflate_deflate_compress(deflate_->compressor.get(), block.data(), block.size(), out.data(),
                                           out.size()));
    return out;
  }
  if (!codec_) return std::string(block);
  out.resize(codec_->MaxCompressedLen(std::ssize(block), bytes_of(block)));
  out.resize(value_or_throw(codec_->Compress(std::ssize(block), bytes_of(block), std::ssize(out),
                                             reinterpret_cast<std::uint8_t*>(out.data())),
                            kWriting));
  return out + checksum_of(block);
}

std::string AvroCodec::compress_stream(std::string_view block) {
  const auto stream = value_or_throw(codec_->MakeCompressor(), kWriting);
  std::string out;
  const Buffer room = Buffer::allocate(kLeastRoom);
  while (!block.empty()) {
    const auto step = value_or_throw(
        stream->Compress(std::ssize(block), bytes_of(block), kLeastRoom, room.data<std::uint8_t>()),
        kWriting);
    out.append(room.data<char>(), step.bytes_written);
    block.remove_prefix(step.bytes_read);
  }
  for (bool more = true; more;) {
    const auto step = value_or_throw(stream->End(kLeastRoom, room.data<std::uint8_t>()), kWriting);
    out.append(room.data<char>(), step.bytes_written);
    more = step.should_retry;
  }
  return out;
}

}  // namespace jaldi
