#include "operators/formats/text/byte_source.h"

#include <arrow/io/compressed.h>
#include <arrow/result.h>
#include <arrow/util/compression.h>

#include <algorithm>

#include "operators/formats/arrow/arrow_bridge.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

arrow::Compression::type compression_of(std::string_view path) {
  constexpr std::array<std::string_view, 13> kRefused{".snappy", ".sz",   ".lz4", ".lzo",  ".lzo_deflate",
                                                      ".xz",     ".lzma", ".br",  ".gzip", ".zstd",
                                                      ".zip",    ".7z",   ".tgz"};
  const std::string suffix = to_lower(path.substr(std::min(path.find_last_of("./"), path.size())));
  // Arrow's codec tells gzip from zlib by the header.
  if (suffix == ".gz" || suffix == ".deflate") return arrow::Compression::GZIP;
  if (suffix == ".bz2") return arrow::Compression::BZ2;
  if (suffix == ".zst") return arrow::Compression::ZSTD;
  if (std::ranges::find(kRefused, suffix) == kRefused.end()) return arrow::Compression::UNCOMPRESSED;
  throw Error(ErrorCode::kUnsupported,
              "cannot read '" + std::string(path) + "': " + suffix +
                  " files are not supported; text may be .gz, .bz2, .zst or .deflate");
}

class RangeSource final : public ByteSource {
 public:
  RangeSource(const InputFile& file, std::uint64_t begin, std::uint64_t end)
      : file_(file), next_(begin), end_(end) {}

  std::size_t read(char* out, std::size_t bytes) override {
    bytes = std::min<std::uint64_t>(bytes, end_ - next_);
    if (bytes > 0) file_.read_at(next_, bytes, out);
    next_ += bytes;
    return bytes;
  }

 private:
  const InputFile& file_;
  std::uint64_t next_;
  std::uint64_t end_;
};

class DecompressedSource final : public ByteSource {
 public:
  explicit DecompressedSource(const InputFile& file)
      : context_("cannot decompress '" + file.path() + "'"),
        codec_(value_or_throw(arrow::util::Codec::Create(compression_of(file.path())), context_)),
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

}  // namespace

std::unique_ptr<ByteSource> read_range(const InputFile& file, std::uint64_t begin, std::uint64_t end) {
  return std::make_unique<RangeSource>(file, begin, end);
}

bool is_compressed(std::string_view path) { return compression_of(path) != arrow::Compression::UNCOMPRESSED; }

std::unique_ptr<ByteSource> read_decompressed(const InputFile& file) {
  return std::make_unique<DecompressedSource>(file);
}

}  // namespace jaldi
