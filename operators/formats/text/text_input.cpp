#include "operators/formats/text/text_input.h"

#include <algorithm>
#include <utility>

#include "operators/formats/text/compression.h"

namespace jaldi {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSampleBytes = 32 << 10;
constexpr double kTypicalCompressionRatio = 4;

class RangeSource final : public ByteSource {
 public:
  RangeSource(const InputFile& file, ByteRange range) : file_(file), left_(range) {}

  std::size_t read(char* out, std::size_t bytes) override {
    bytes = std::min<std::uint64_t>(bytes, left_.size());
    if (bytes > 0) file_.read_at(left_.begin, bytes, out);
    left_.begin += bytes;
    return bytes;
  }

 private:
  const InputFile& file_;
  ByteRange left_;
};

std::string next_bytes(ByteSource& source, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(source.read(bytes.data(), count));
  return bytes;
}

std::string stored_bytes(const InputFile& file, std::uint64_t begin, std::size_t count) {
  RangeSource source(file, {begin, file.size()});
  return next_bytes(source, count);
}

struct Signature {
  std::string_view head;
  /// Where text could begin with `head` too: what the last four bytes begin with.
  std::string_view tail;
  std::string_view what;
  std::string_view fix;
};

constexpr Signature kSignatures[] = {
    {"SEQ\6"sv, "", "a SequenceFile, which is not supported", ""},
    {"RCF\1"sv, "", "an RCFile, which is not supported", ""},
    {"Obj\1"sv, "", "an Avro file", "read it as AVRO"},
    {"PAR1", "PAR1", "a Parquet file", "read it as PARQUET"},
    {"ORC", "ORC", "an ORC file", "read it as ORC"},
    {"\x1F\x8B\x08", "", "compressed with gzip", "give it a name that ends in .gz"},
    {"\x28\xB5\x2F\xFD", "", "compressed with Zstandard", "give it a name that ends in .zst"},
    {"PK\3\4", "", "a ZIP archive or a workbook", "unpack it, or save the sheet as CSV"},
    {"\xD0\xCF\x11\xE0\xA1\xB1", "", "a workbook", "save the sheet as CSV"},
};

void refuse_other_formats(const InputFile& file, const Charset& charset) {
  constexpr std::size_t kHeadBytes = 16;
  const std::string head = stored_bytes(file, 0, kHeadBytes);
  const auto refuse = [&](std::string_view what, std::string_view fix) {
    throw Error(ErrorCode::kData, "'" + file.path() + "' is not plain text: it is " + std::string(what), {},
                std::string(fix));
  };
  for (const auto& [start, tail, what, fix] : kSignatures) {
    if (!head.starts_with(start) || head.size() < start.size() + tail.size() + 1) continue;
    if (stored_bytes(file, file.size() - 4, 4).starts_with(tail)) refuse(what, fix);
  }
  if (head.starts_with("BZh") && head.find("1AY&SY") == 4)
    refuse("compressed with bzip2", "give it a name that ends in .bz2");
  if (charset.is_utf8() && head.starts_with("\xFF\xFE"))
    refuse("UTF-16", "set the table property serialization.encoding to UTF-16");
}

/// LF, CR and CRLF each count once.
std::uint64_t count_line_breaks(ByteSource& source, std::uint64_t bytes) {
  std::uint64_t breaks = 0;
  char previous = 0;
  for (std::string text; !(text = next_bytes(source, std::min<std::uint64_t>(bytes, 1 << 20))).empty();
       bytes -= text.size()) {
    for (const char byte : text)
      breaks += (std::exchange(previous, byte) != '\r' && byte == '\n') || byte == '\r';
  }
  return breaks;
}

}  // namespace

TextInput::TextInput(std::unique_ptr<InputFile> file, Charset charset)
    : file_(std::move(file)),
      charset_(std::move(charset)),
      is_compressed_(is_compressed(file_->path())),
      is_seekable_(!is_compressed_ && charset_.has_plain_lines()) {
  if (!is_compressed_) refuse_other_formats(*file_, charset_);
}

std::unique_ptr<ByteSource> TextInput::read(ByteRange range) const {
  return charset_.decode(is_compressed_ && range.size() > 0 ? read_decompressed(*file_)
                                                            : std::make_unique<RangeSource>(*file_, range));
}

double TextInput::estimate_lines_per_byte(ByteRange range) const {
  // First lines are often untypically short, with the smallest keys.
  const bool from_middle = is_seekable_ && range.size() > 2 * kSampleBytes;
  const std::string sample =
      next_bytes(*read({range.begin + (from_middle ? range.size() / 2 : 0), range.end}), kSampleBytes);
  const auto lines = static_cast<double>(
      std::max<std::ptrdiff_t>({std::ranges::count(sample, '\n'), std::ranges::count(sample, '\r'), 1}));
  if (sample.size() < kSampleBytes) return lines / static_cast<double>(range.size());
  return lines / kSampleBytes * (is_compressed_ ? kTypicalCompressionRatio : 1);
}

Error TextInput::error_at(ByteRange range, std::uint64_t offset, const std::string& cause,
                          std::string hint) const {
  const std::uint64_t line =
      1 + count_line_breaks(*read({0, range.begin}), UINT64_MAX) + count_line_breaks(*read(range), offset);
  return {ErrorCode::kData,
          "'" + file_->path() + "', line " + std::to_string(line) + ": " + cause,
          {},
          std::move(hint)};
}

Charset charset_by_mark(const InputFile& file, std::string_view fallback) {
  const std::string head =
      is_compressed(file.path()) ? next_bytes(*read_decompressed(file), 4) : stored_bytes(file, 0, 4);
  if (head == "\xFF\xFE\0\0"sv || head == "\0\0\xFE\xFF"sv) return Charset("UTF-32");
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) return Charset("UTF-16");
  return Charset(head.starts_with("\xEF\xBB\xBF") ? "" : fallback);
}

}  // namespace jaldi
