#include "operators/formats/avro/avro_codec.h"

#include <libdeflate.h>

#include "operators/formats/avro/avro_cursor.h"
#include "operators/formats/codecs/compressor.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxBlockBytes = 1 << 30;
constexpr std::size_t kLeastRoom = 64 << 10;

void make_room(Buffer& out, std::size_t filled, std::size_t more) {
  if (filled + more > kMaxBlockBytes) throw Error(ErrorCode::kLimit, "it has a block of more than 1 GiB");
  if (!out || out.size() < filled + more) out.grow(filled + more, filled);
}

/// What follows a block that Snappy compressed.
std::string checksum_of(std::string_view block) {
  const std::uint32_t big_endian = __builtin_bswap32(libdeflate_crc32(0, block.data(), block.size()));
  return {reinterpret_cast<const char*>(&big_endian), sizeof big_endian};
}

std::size_t decompress_snappy(std::string_view block, Buffer& out, std::size_t filled) {
  constexpr std::size_t kChecksumBytes = 4;
  constexpr std::size_t kBestRatio = 32;
  const std::string_view body = block.substr(0, block.size() - std::min(block.size(), kChecksumBytes));
  // Snappy begins with the size, which is spelled as Avro spells numbers but for their sign.
  const std::int64_t signed_size = AvroCursor(body.begin(), body.end()).read_long();
  const auto size = static_cast<std::uint64_t>(signed_size << 1 ^ signed_size >> 63);
  if (size > kBestRatio * body.size()) AvroCursor::damaged("a block does not inflate");
  make_room(out, filled, size);
  const CompressedBlock whole{{reinterpret_cast<const std::uint8_t*>(body.data()), body.size()},
                              {out.data<std::uint8_t>() + filled, size}};
  if (!make_decompressor(Codec::kSnappy)->inflate({&whole, 1}))
    AvroCursor::damaged("a block does not inflate");
  if (!block.ends_with(checksum_of({out.data<char>() + filled, size})))
    AvroCursor::damaged("a block has the wrong checksum");
  return filled + size;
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
  if (name_ == "bzip2") stream_codec_ = StreamCodec::kBzip2;
  if (name_ == "zstandard") stream_codec_ = StreamCodec::kZstd;
  if (name_ == "deflate") {
    deflate_ = std::make_unique<Deflate>();
    if (!deflate_->decompressor || !deflate_->compressor) throw std::bad_alloc();
  }
  if (stream_codec_ || deflate_ || name_ == "snappy" || name_ == "null") return;
  throw Error(ErrorCode::kUnsupported,
              "the Avro codec '" + name_ +
                  "' is not supported; the codecs are null, deflate, snappy, bzip2 and zstandard");
}

AvroCodec::~AvroCodec() = default;

std::size_t AvroCodec::decompress(std::string_view block, Buffer& out, std::size_t filled) {
  if (deflate_) return decompress_deflate(block, out, filled);
  if (stream_codec_) return decompress_stream(block, out, filled);
  if (name_ == "snappy") return decompress_snappy(block, out, filled);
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

std::size_t AvroCodec::decompress_stream(std::string_view block, Buffer& out, std::size_t filled) {
  using enum StreamInflater::State;
  if (!inflater_) inflater_ = make_stream_inflater(*stream_codec_);
  for (auto state = kWithinMember; state == kWithinMember || !block.empty();) {
    make_room(out, filled, kLeastRoom);
    std::span<char> room(out.data<char>() + filled, kLeastRoom);
    const bool has_input = !block.empty();
    state = inflater_->inflate(block, room);
    if (state == kDamaged) AvroCursor::damaged("a block does not inflate");
    if (!has_input && state == kWithinMember && room.size() == kLeastRoom)
      AvroCursor::damaged("a compressed block is cut short");
    filled += kLeastRoom - room.size();
  }
  return filled;
}

std::string AvroCodec::compress(std::string_view block) {
  if (name_ == "null") return std::string(block);
  std::string out;
  if (stream_codec_) {
    make_stream_deflater(*stream_codec_)->write(block, true, [&](std::string_view ready) { out += ready; });
  } else if (deflate_) {
    out.resize(libdeflate_deflate_compress_bound(deflate_->compressor.get(), block.size()));
    out.resize(libdeflate_deflate_compress(deflate_->compressor.get(), block.data(), block.size(), out.data(),
                                           out.size()));
  } else {
    const auto snappy = make_compressor(Codec::kSnappy);
    out.resize(snappy->bound(block.size()));
    out.resize(snappy->compress(block, out.data()));
    out += checksum_of(block);
  }
  return out;
}

}  // namespace jaldi
