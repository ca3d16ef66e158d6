#include "operators/formats/codecs/stream_codec.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <utility>

#include "operators/formats/codecs/codec_context.h"
#include "runtime/error.h"
#include "runtime/memory/buffer.h"

namespace jaldi {
namespace {

/// zlib and bzip2 count in 32 bits.
constexpr std::size_t kMostAtOnce = 1 << 30;
/// Added to zlib's window bits.
constexpr int kGzipHeader = 16;

void expect_memory(bool has_started) {
  if (!has_started) throw std::bad_alloc();
}

/// One call of zlib, ISA-L or bzip2, whose streams have the same members.
template <typename Stream, typename Call>
int advance(Stream& stream, std::string_view& input, std::span<char>& output, Call call) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
  const std::size_t offered = stream.avail_in = std::min(input.size(), kMostAtOnce);
  const std::size_t room = stream.avail_out = std::min(output.size(), kMostAtOnce);
  const int result = call(&stream);
  input.remove_prefix(offered - stream.avail_in);
  output = output.subspan(room - stream.avail_out);
  return result;
}

/// The same for zstd. The result is 0 at the end of a frame.
template <typename Call>
std::size_t advance_zstd(std::string_view& input, std::span<char>& output, Call call) {
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  ZSTD_outBuffer out{output.data(), output.size(), 0};
  const std::size_t result = call(&out, &in);
  input.remove_prefix(in.pos);
  output = output.subspan(out.pos);
  return result;
}

/// ISA-L inflates over twice as fast as zlib.
class ZlibInflater final : public StreamInflater {
 public:
  State inflate(std::string_view& input, std::span<char>& output) override {
    if (read_ahead_.empty()) return step(input, output);
    const std::string held = std::exchange(read_ahead_, {});
    std::string_view rest = held;
    const State state = step(rest, output);
    read_ahead_ += rest;
    return state;
  }

 private:
  enum class Place { kBetweenMembers, kInGzipHeader, kInBody };

  State step(std::string_view& input, std::span<char>& output) {
    if (place_ == Place::kBetweenMembers) {
      if (input.empty()) return State::kAfterMember;
      start_member(/*is_gzip=*/input[0] == '\x1F');
    }
    // Left to isal_inflate, a header could not come in pieces.
    if (place_ == Place::kInGzipHeader) {
      const int result = advance(state_, input, output, [&](inflate_state* state) {
        return isal_read_gzip_header(state, &header_);
      });
      if (result != ISAL_DECOMP_OK) return result == ISAL_END_INPUT ? State::kWithinMember : State::kDamaged;
      place_ = Place::kInBody;
    }
    if (advance(state_, input, output, isal_inflate) != ISAL_DECOMP_OK) return State::kDamaged;
    if (state_.block_state != ISAL_BLOCK_FINISH) return State::kWithinMember;
    place_ = Place::kBetweenMembers;
    read_ahead_.assign(reinterpret_cast<const char*>(&state_.read_in), state_.read_in_length / 8);
    return read_ahead_.empty() ? State::kAfterMember : State::kWithinMember;
  }

  void start_member(bool is_gzip) {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    state_.crc_flag = is_gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB;
    place_ = is_gzip ? Place::kInGzipHeader : Place::kInBody;
  }

  Place place_ = Place::kBetweenMembers;
  isal_gzip_header header_;
  inflate_state state_;
  /// The next member's first bytes, which ISA-L took with the end of the last.
  std::string read_ahead_;
};

class Bzip2Inflater final : public StreamInflater {
 public:
  Bzip2Inflater() { start(); }
  Bzip2Inflater(const Bzip2Inflater&) = delete;
  ~Bzip2Inflater() override { BZ2_bzDecompressEnd(&stream_); }

  State inflate(std::string_view& input, std::span<char>& output) override {
    const int result = advance(stream_, input, output, BZ2_bzDecompress);
    expect_memory(result != BZ_MEM_ERROR);
    if (result != BZ_STREAM_END) return result == BZ_OK ? State::kWithinMember : State::kDamaged;
    BZ2_bzDecompressEnd(&stream_);
    start();
    return State::kAfterMember;
  }

 private:
  void start() { expect_memory(BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) == BZ_OK); }

  bz_stream stream_{};
};

class ZstdInflater final : public StreamInflater {
  State inflate(std::string_view& input, std::span<char>& output) override {
    const std::size_t result = advance_zstd(
        input, output, [&](auto* out, auto* in) { return ZSTD_decompressStream(context_.get(), out, in); });
    return ZSTD_isError(result) ? State::kDamaged : result == 0 ? State::kAfterMember : State::kWithinMember;
  }

  CodecContext<ZSTD_DCtx, ZSTD_freeDCtx> context_{ZSTD_createDCtx()};
};

class Lz4FrameInflater final : public StreamInflater {
  State inflate(std::string_view& input, std::span<char>& output) override {
    std::size_t read = input.size();
    std::size_t written = output.size();
    const std::size_t result =
        LZ4F_decompress(context_.get(), output.data(), &written, input.data(), &read, nullptr);
    if (LZ4F_isError(result)) return State::kDamaged;
    input.remove_prefix(read);
    output = output.subspan(written);
    return result == 0 ? State::kAfterMember : State::kWithinMember;
  }

  static LZ4F_dctx* make_context() {
    LZ4F_dctx* context = nullptr;
    LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
    return context;
  }

  CodecContext<LZ4F_dctx, LZ4F_freeDecompressionContext> context_{make_context()};
};

class ZlibDeflater final : public StreamDeflater {
 public:
  explicit ZlibDeflater(int header) {
    constexpr int kMemoryLevel = 8;
    expect_memory(deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + header, kMemoryLevel,
                               Z_DEFAULT_STRATEGY) == Z_OK);
  }
  ZlibDeflater(const ZlibDeflater&) = delete;
  ~ZlibDeflater() override { deflateEnd(&stream_); }

 private:
  bool deflate(std::string_view& input, std::span<char>& output, bool is_last) override {
    return advance(stream_, input, output, [&](z_stream* stream) {
             return ::deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);
           }) == Z_STREAM_END;
  }

  z_stream stream_{};
};

class Bzip2Deflater final : public StreamDeflater {
 public:
  Bzip2Deflater() {
    expect_memory(BZ2_bzCompressInit(&stream_, /*blockSize100k=*/9, /*verbosity=*/0, /*workFactor=*/0) ==
                  BZ_OK);
  }
  Bzip2Deflater(const Bzip2Deflater&) = delete;
  ~Bzip2Deflater() override { BZ2_bzCompressEnd(&stream_); }

 private:
  bool deflate(std::string_view& input, std::span<char>& output, bool is_last) override {
    return advance(stream_, input, output, [&](bz_stream* stream) {
             return BZ2_bzCompress(stream, is_last ? BZ_FINISH : BZ_RUN);
           }) == BZ_STREAM_END;
  }

  bz_stream stream_{};
};

class ZstdDeflater final : public StreamDeflater {
  bool deflate(std::string_view& input, std::span<char>& output, bool is_last) override {
    const std::size_t result = advance_zstd(input, output, [&](auto* out, auto* in) {
      return ZSTD_compressStream2(context_.get(), out, in, is_last ? ZSTD_e_end : ZSTD_e_continue);
    });
    expect_memory(ZSTD_isError(result) == 0);
    return result == 0;
  }

  CodecContext<ZSTD_CCtx, ZSTD_freeCCtx> context_{ZSTD_createCCtx()};
};

}  // namespace

void StreamDeflater::write(std::string_view bytes, bool are_last, const Sink& sink) {
  const Buffer room = Buffer::allocate(128 << 10);
  for (bool is_whole = !are_last; !bytes.empty() || !is_whole;) {
    std::span<char> left(room.data<char>(), room.size());
    const bool is_ending = bytes.empty();
    const bool has_ended = deflate(bytes, left, is_ending);
    is_whole |= is_ending && has_ended;
    if (left.size() < room.size()) sink({room.data<char>(), left.data()});
  }
}

std::unique_ptr<StreamInflater> make_stream_inflater(StreamCodec codec) {
  switch (codec) {
    case StreamCodec::kBzip2: return std::make_unique<Bzip2Inflater>();
    case StreamCodec::kZstd: return std::make_unique<ZstdInflater>();
    case StreamCodec::kLz4Frame: return std::make_unique<Lz4FrameInflater>();
    default: return std::make_unique<ZlibInflater>();
  }
}

std::unique_ptr<StreamDeflater> make_stream_deflater(StreamCodec codec) {
  switch (codec) {
    case StreamCodec::kGzip: return std::make_unique<ZlibDeflater>(kGzipHeader);
    case StreamCodec::kZlib: return std::make_unique<ZlibDeflater>(0);
    case StreamCodec::kBzip2: return std::make_unique<Bzip2Deflater>();
    case StreamCodec::kZstd: return std::make_unique<ZstdDeflater>();
    default: internal_error("a codec that nothing writes");
  }
}

}  // namespace jaldi
