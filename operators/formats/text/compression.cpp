#include "operators/formats/text/compression.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "operators/formats/codecs/compressor.h"
#include "operators/formats/codecs/stream_codec.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

struct TextCodec {
  std::string_view suffix;
  std::string_view hadoop_class;
  /// Hadoop puts a Codec in blocks of its own: a block's size, then pieces that each begin with theirs.
  std::variant<StreamCodec, Codec> kind;
};

constexpr TextCodec kCodecs[] = {
    {".gz", "GzipCodec", StreamCodec::kGzip},
    {".deflate", "DefaultCodec", StreamCodec::kZlib},
    {".deflate", "DeflateCodec", StreamCodec::kZlib},
    {".bz2", "BZip2Codec", StreamCodec::kBzip2},
    {".zst", "ZStandardCodec", StreamCodec::kZstd},
    {".snappy", "SnappyCodec", Codec::kSnappy},
    {".lz4", "Lz4Codec", Codec::kLz4},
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

[[noreturn]] void throw_damaged(const InputFile& file, std::string_view cause) {
  throw Error(ErrorCode::kData, "cannot decompress '" + file.path() + "': " + std::string(cause));
}

class StreamSource final : public ByteSource {
 public:
  StreamSource(const InputFile& file, StreamCodec codec)
      : file_(file), inflater_(make_stream_inflater(codec)) {}

  std::size_t read(char* out, std::size_t bytes) override {
    using enum StreamInflater::State;
    std::span<char> room(out, bytes);
    while (!room.empty()) {
      const bool has_input = !unread_.empty() || read_more();
      if (!has_input && state_ == kAfterMember) break;
      const std::size_t room_before = room.size();
      state_ = inflater_->inflate(unread_, room);
      if (state_ == kDamaged) throw_damaged(file_, "it is damaged, or not what its suffix says");
      if (!has_input && state_ == kWithinMember && room.size() == room_before)
        throw_damaged(file_, "it is truncated");
    }
    return bytes - room.size();
  }

 private:
  static constexpr std::uint64_t kReadBytes = 256 << 10;

  bool read_more() {
    const std::size_t bytes = std::min(kReadBytes, file_.size() - next_);
    if (bytes == 0) return false;
    char* input = input_.get(bytes);
    file_.read_at(std::exchange(next_, next_ + bytes), bytes, input);
    unread_ = {input, bytes};
    return true;
  }

  const InputFile& file_;
  std::unique_ptr<StreamInflater> inflater_;
  StreamInflater::State state_ = StreamInflater::State::kAfterMember;
  std::uint64_t next_ = 0;
  Scratch<char> input_;
  std::string_view unread_;
};

class BlockSource final : public ByteSource {
 public:
  BlockSource(const InputFile& file, Codec codec) : file_(file), decompressor_(make_decompressor(codec)) {}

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
    const std::size_t inflated = inflate({{piece, size}, {text, block_left_}});
    unread_ = {reinterpret_cast<const char*>(text), inflated};
    block_left_ -= inflated;
    return true;
  }

  /// The piece need not fill its room.
  std::size_t inflate(CompressedBlock piece) {
    if (!decompressor_->inflate_within({&piece, 1})) throw_damaged(file_, "a block is damaged");
    return piece.output.size();
  }

  std::size_t take_size() {
    std::uint32_t big_endian = 0;
    take(sizeof big_endian, &big_endian);
    const std::size_t size = __builtin_bswap32(big_endian);
    if (size <= kMaxBlockBytes) return size;
    throw_damaged(file_, "it is damaged, or not made of Hadoop's blocks");
  }

  void take(std::size_t bytes, void* out) {
    if (bytes > file_.size() - next_) throw_damaged(file_, "it ends within a block");
    file_.read_at(std::exchange(next_, next_ + bytes), bytes, out);
  }

  const InputFile& file_;
  std::unique_ptr<Decompressor> decompressor_;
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

class StreamSink final : public OutputFile {
 public:
  StreamSink(std::unique_ptr<OutputFile> file, StreamCodec codec)
      : file_(std::move(file)), deflater_(make_stream_deflater(codec)) {}

  void write(std::string_view bytes) override { compress(bytes, false); }
  void close() override {
    compress({}, true);
    file_->close();
  }

 private:
  void compress(std::string_view bytes, bool are_last) {
    deflater_->write(bytes, are_last, [&](std::string_view ready) { file_->write(ready); });
  }

  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<StreamDeflater> deflater_;
};

class BlockSink final : public OutputFile {
 public:
  BlockSink(std::unique_ptr<OutputFile> file, Codec codec)
      : file_(std::move(file)), compressor_(in_hadoop_frames(make_compressor(codec))) {}

  void write(std::string_view bytes) override {
    char* block = room_.get(compressor_->bound(kWrittenBlockBytes));
    for (std::size_t at = 0; at < bytes.size(); at += kWrittenBlockBytes)
      file_->write({block, compressor_->compress(bytes.substr(at, kWrittenBlockBytes), block)});
  }
  void close() override { file_->close(); }

 private:
  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<Compressor> compressor_;
  Scratch<char> room_;
};

}  // namespace

bool is_compressed(std::string_view path) { return codec_of_path(path) != nullptr; }

std::unique_ptr<ByteSource> read_decompressed(const InputFile& file) {
  const TextCodec& codec = *codec_of_path(file.path());
  if (const auto* stream = std::get_if<StreamCodec>(&codec.kind))
    return std::make_unique<StreamSource>(file, *stream);
  if (is_lz4_frame(file)) return std::make_unique<StreamSource>(file, StreamCodec::kLz4Frame);
  return std::make_unique<BlockSource>(file, std::get<Codec>(codec.kind));
}

std::string compression_suffix(const FormatProperties& properties) {
  const TextCodec* codec = codec_of_properties(properties);
  return codec == nullptr ? "" : std::string(codec->suffix);
}

std::unique_ptr<OutputFile> write_compressed(std::unique_ptr<OutputFile> file,
                                             const FormatProperties& properties) {
  const TextCodec* codec = codec_of_properties(properties);
  if (codec == nullptr) return file;
  if (const auto* stream = std::get_if<StreamCodec>(&codec->kind))
    return std::make_unique<StreamSink>(std::move(file), *stream);
  return std::make_unique<BlockSink>(std::move(file), std::get<Codec>(codec->kind));
}

}  // namespace jaldi
