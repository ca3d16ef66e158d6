#include "operators/formats/text/compression.h"

#include <arrow/io/compressed.h>
#include <arrow/result.h>
#include <arrow/util/compression.h>

#include <algorithm>

#include "operators/formats/arrow/arrow_bridge.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

struct TextCodec {
  std::string_view suffix;
  std::string_view hadoop_class;
  arrow::Compression::type compression;

  /// Hadoop puts these two in blocks of its own: a block's size, then pieces that each begin with theirs.
  [[nodiscard]] bool has_blocks() const {
    return compression == arrow::Compression::SNAPPY || compression == arrow::Compression::LZ4;
  }
};

constexpr TextCodec kCodecs[] = {
    {".gz", "GzipCodec", arrow::Compression::GZIP},
    {".deflate", "DefaultCodec", arrow::Compression::GZIP},
    {".deflate", "DeflateCodec", arrow::Compression::GZIP},
    {".bz2", "BZip2Codec", arrow::Compression::BZ2},
    {".zst", "ZStandardCodec", arrow::Compression::ZSTD},
    {".snappy", "SnappyCodec", arrow::Compression::SNAPPY},
    {".lz4", "Lz4Codec", arrow::Compression::LZ4},
};

/// Hadoop's readers have room for 256 KiB, compressed or not.
constexpr std::size_t kWrittenBlockBytes = 128 << 10;
constexpr std::size_t kMaxBlockBytes = 256 << 20;

const TextCodec* codec_of_path(std::string_view path) {
  constexpr std::string_view kRefused[]{".sz",   ".lzo",  ".lzo_deflate", ".xz", ".lzma", ".br",
                                        ".gzip", ".zstd", ".zip",         ".7z", ".tgz"};
  const std::string suffix = to_lower(path.substr(std::min(path.find_last_of("./"), path.size())));
  const auto* codec = std::ranges::find(kCodecs, suffix, &TextCodec::suffix);
  if (codec != std::end(kCodecs)) return codec;
  if (std::ranges::count(kRefused, suffix) == 0) return nullptr;
  throw Error(ErrorCode::kUnsupported,
              "cannot read '" + std::string(path) + "': " + suffix +
                  " files are not supported; text may be .gz, .bz2, .zst, .deflate, .snappy or .lz4");
}

/// Hadoop also takes a class's name without its package, or without that and "Codec".
const TextCodec* codec_of_properties(const FormatProperties& properties) {
  const std::string name(
      trim(text_property(properties, "mapreduce.output.fileoutputformat.compress.codec", "")));
  if (name.empty()) return nullptr;
  const std::string last = name.substr(name.rfind('.') + 1);
  for (const TextCodec& codec : kCodecs) {
    if (equals_ignoring_case(codec.hadoop_class, last) ||
        equals_ignoring_case(codec.hadoop_class, last + "Codec")) {
      return &codec;
    }
  }
  throw Error(ErrorCode::kUnsupported, "the output codec '" + name + "' is not supported", {},
              "the codecs are GzipCodec, DefaultCodec, BZip2Codec, ZStandardCodec, SnappyCodec and Lz4Codec");
}

class StreamSource final : public ByteSource {
 public:
  StreamSource(const InputFile& file, arrow::Compression::type compression)
      : context_("cannot decompress '" + file.path() + "'"),
        codec_(value_or_throw(arrow::util::Codec::Create(compression), context_)),
        stream_(value_or_throw(arrow::io::CompressedInputStream::Make(codec_.get(), as_arrow_stream(file)),
                               context_)) {}

  std::size_t read(char* out, std::size_t bytes) override {
    return value_or_throw(stream_->Read(static_cast<std::int64_t>(bytes), out), context_);
  }

 private:
  std::string context_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::InputStream> stream_;
};

class BlockSource final : public ByteSource {
 public:
  BlockSource(const InputFile& file, arrow::Compression::type compression)
      : file_(file),
        context_("cannot decompress '" + file.path() + "'"),
        codec_(value_or_throw(arrow::util::Codec::Create(compression), context_)) {}

  std::size_t read(char* out, std::size_t bytes) override {
    std::size_t done = 0;
    while (done < bytes && (!unread_.empty() || inflate_piece())) {
      const std::size_t count = unread_.copy(out + done, bytes - done);
      unread_.remove_prefix(count);
      done += count;
    }
    return done;
  }

 private:
  bool inflate_piece() {
    while (block_left_ == 0) {
      if (next_ == file_.size()) return false;
      block_left_ = take_size();
    }
    const std::size_t size = take_size();
    std::uint8_t* piece = piece_.get(size);
    take(size, piece);
    std::uint8_t* text = text_.get(block_left_);
    const std::size_t inflated =
        value_or_throw(codec_->Decompress(static_cast<std::int64_t>(size), piece,
                                          static_cast<std::int64_t>(block_left_), text),
                       context_);
    unread_ = {reinterpret_cast<const char*>(text), inflated};
    block_left_ -= inflated;
    return true;
  }

  std::size_t take_size() {
    std::uint32_t big_endian = 0;
    take(sizeof big_endian, &big_endian);
    const std::size_t size = __builtin_bswap32(big_endian);
    if (size <= kMaxBlockBytes) return size;
    throw Error(ErrorCode::kData, context_ + ": it is damaged, or not made of Hadoop's blocks");
  }

  void take(std::size_t bytes, void* out) {
    if (bytes > file_.size() - next_) throw Error(ErrorCode::kData, context_ + ": it ends within a block");
    file_.read_at(std::exchange(next_, next_ + bytes), bytes, out);
  }

  const InputFile& file_;
  std::string context_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::uint64_t next_ = 0;
  std::size_t block_left_ = 0;
  Scratch<std::uint8_t> piece_;
  Scratch<std::uint8_t> text_;
  std::string_view unread_;
};

/// What the lz4 command writes has the same suffix as Hadoop's blocks.
bool is_lz4_frame(const InputFile& file) {
  std::uint32_t magic = 0;
  if (file.size() >= sizeof magic) file.read_at(0, sizeof magic, &magic);
  return magic == 0x184D2204;
}

constexpr std::string_view kWriting = "cannot compress a file";

std::unique_ptr<arrow::util::Codec> make_compressing_codec(const TextCodec& codec) {
  arrow::util::GZipCodecOptions options;
  options.gzip_format =
      codec.suffix == ".deflate" ? arrow::util::GZipFormat::ZLIB : arrow::util::GZipFormat::GZIP;
  // Arrow's default for zlib is its slowest level; this is Hadoop's.
  if (codec.compression == arrow::Compression::GZIP) options.compression_level = 6;
  return value_or_throw(arrow::util::Codec::Create(codec.compression, options), kWriting);
}

class StreamSink final : public OutputFile {
 public:
  StreamSink(std::unique_ptr<OutputFile> file, const TextCodec& codec)
      : file_(std::move(file)),
        codec_(make_compressing_codec(codec)),
        compressor_(value_or_throw(codec_->MakeCompressor(), kWriting)) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const auto step = value_or_throw(
          compressor_->Compress(std::ssize(bytes), reinterpret_cast<const std::uint8_t*>(bytes.data()), kRoom,
                                room()),
          kWriting);
      pass_on(step.bytes_written);
      bytes.remove_prefix(step.bytes_read);
    }
  }

  void close() override {
    for (bool more = true; more;) {
      const auto step = value_or_throw(compressor_->End(kRoom, room()), kWriting);
      pass_on(step.bytes_written);
      more = step.should_retry;
    }
    file_->close();
  }

 private:
  static constexpr std::int64_t kRoom = 128 << 10;

  std::uint8_t* room() { return room_.get(kRoom); }
  void pass_on(std::size_t bytes) {
    if (bytes > 0) file_->write({reinterpret_cast<const char*>(room()), bytes});
  }

  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::util::Compressor> compressor_;
  Scratch<std::uint8_t> room_;
};

class BlockSink final : public OutputFile {
 public:
  BlockSink(std::unique_ptr<OutputFile> file, const TextCodec& codec)
      : file_(std::move(file)), codec_(make_compressing_codec(codec)) {}

  void write(std::string_view bytes) override {
    for (std::size_t at = 0; at < bytes.size(); at += kWrittenBlockBytes)
      write_block(bytes.substr(at, kWrittenBlockBytes));
  }
  void close() override { file_->close(); }

 private:
  void write_block(std::string_view text) {
    const auto* input = reinterpret_cast<const std::uint8_t*>(text.data());
    const std::int64_t bound = codec_->MaxCompressedLen(std::ssize(text), input);
    std::array<std::uint32_t, 2> sizes{};
    std::uint8_t* block = room_.get(sizeof sizes + bound);
    const std::size_t size =
        value_or_throw(codec_->Compress(std::ssize(text), input, bound, block + sizeof sizes), kWriting);
    sizes = {__builtin_bswap32(text.size()), __builtin_bswap32(size)};
    std::memcpy(block, sizes.data(), sizeof sizes);
    file_->write({reinterpret_cast<const char*>(block), sizeof sizes + size});
  }

  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<arrow::util::Codec> codec_;
  Scratch<std::uint8_t> room_;
};

}  // namespace

bool is_compressed(std::string_view path) { return codec_of_path(path) != nullptr; }

std::unique_ptr<ByteSource> read_decompressed(const InputFile& file) {
  const TextCodec& codec = *codec_of_path(file.path());
  // Arrow goes on from one member of a stream to the next, and tells gzip from zlib by the header.
  if (!codec.has_blocks()) return std::make_unique<StreamSource>(file, codec.compression);
  if (is_lz4_frame(file)) return std::make_unique<StreamSource>(file, arrow::Compression::LZ4_FRAME);
  return std::make_unique<BlockSource>(file, codec.compression);
}

std::string compression_suffix(const FormatProperties& properties) {
  const TextCodec* codec = codec_of_properties(properties);
  return codec == nullptr ? "" : std::string(codec->suffix);
}

std::unique_ptr<OutputFile> write_compressed(std::unique_ptr<OutputFile> file,
                                             const FormatProperties& properties) {
  const TextCodec* codec = codec_of_properties(properties);
  if (codec == nullptr) return file;
  if (codec->has_blocks()) return std::make_unique<BlockSink>(std::move(file), *codec);
  return std::make_unique<StreamSink>(std::move(file), *codec);
}

}  // namespace jaldi
