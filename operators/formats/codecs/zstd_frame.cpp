#include "operators/formats/codecs/zstd_frame.h"

#include <utility>

#include "operators/formats/codecs/zstd_loops.h"
#include "runtime/memory/buffer.h"

namespace jaldi::zstd_frame {
namespace {

constexpr std::size_t kMostBlockBytes = 128 << 10;

std::optional<Input> take(Input& input, std::size_t bytes) {
  if (bytes > input.size()) return std::nullopt;
  return std::exchange(input, input.subspan(bytes)).first(bytes);
}

/// Up to 8 bytes, the lowest first.
std::optional<std::uint64_t> take_number(Input& input, std::size_t bytes) {
  const auto digits = take(input, bytes);
  if (!digits) return std::nullopt;
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes; ++i) number |= std::uint64_t{(*digits)[i]} << 8 * i;
  return number;
}

struct FrameHeader {
  std::optional<std::uint64_t> content_size;
};

std::optional<FrameHeader> read_frame_header(Input& input) {
  constexpr std::uint32_t kMagic = 0xFD2FB528, kOneSegment = 0x20, kRareFlags = 0x0F;
  const auto flags = take_number(input, sizeof kMagic) == kMagic ? take_number(input, 1) : std::nullopt;
  if (!flags || (*flags & kRareFlags) != 0) return std::nullopt;
  const bool has_window_size = (*flags & kOneSegment) == 0;
  if (has_window_size && !take(input, 1)) return std::nullopt;
  const std::size_t size_bytes = 1 << (*flags >> 6);
  if (size_bytes == 1 && has_window_size) return FrameHeader{};
  const auto size = take_number(input, size_bytes);
  if (!size) return std::nullopt;
  return FrameHeader{*size + (size_bytes == 2 ? 256 : 0)};
}

std::optional<std::size_t> read_sequence_count(Input& input) {
  const auto first = take_number(input, 1);
  if (!first || *first < 128) return first;
  const auto rest = take_number(input, *first == 255 ? 2 : 1);
  if (!rest) return std::nullopt;
  return *rest + (*first - 128) * 256;
}

bool append(Input bytes, FrameOutput& output) {
  if (std::cmp_greater(bytes.size(), output.end - output.next)) return false;
  output.next = std::ranges::copy(bytes, output.next).out;
  return true;
}

/// Those of one frame, each of which may reuse the codes of those before it.
class CompressedBlocks {
 public:
  bool inflate(Input input, FrameOutput& output);

 private:
  std::optional<Input> read_literals(Input& input);

  HuffmanTable huffman_;
  bool has_huffman_ = false;
  SequenceTables tables_;
  Scratch<std::uint8_t> literals_;
};

bool CompressedBlocks::inflate(Input input, FrameOutput& output) {
  std::optional<Input> literals = read_literals(input);
  const auto count = read_sequence_count(input);
  if (!literals || !count) return false;
  if (*count == 0) return input.empty() && append(*literals, output);
  const auto modes = take_number(input, 1);
  return modes && *modes % 4 == 0 && tables_.read(SequenceTables::kLiteralLength, *modes >> 6, input) &&
         tables_.read(SequenceTables::kOffset, *modes >> 4 & 3, input) &&
         tables_.read(SequenceTables::kMatchLength, *modes >> 2 & 3, input) &&
         run_sequences(tables_, input, *count, *literals, output) && append(*literals, output);
}

std::optional<Input> CompressedBlocks::read_literals(Input& input) {
  enum Kind { kRaw, kRepeatedByte, kWithNewCode, kWithOldCode };
  if (input.empty()) return std::nullopt;
  const std::size_t kind = input[0] % 4, form = input[0] / 4 % 4;
  const bool is_coded = kind >= kWithNewCode;
  const std::size_t header_bytes = (is_coded ? std::array{3, 3, 4, 5} : std::array{1, 2, 1, 3})[form];
  const auto header = take_number(input, header_bytes);
  if (!header) return std::nullopt;
  // After those four bits, or three in one byte, come the size and, for coded literals, the stored size.
  const std::size_t sizes = *header >> (header_bytes == 1 ? 3 : 4), size_bits = 4 * header_bytes - 2;
  const std::size_t size = is_coded ? sizes % (1 << size_bits) : sizes;
  auto body = take(input, is_coded ? sizes >> size_bits : kind == kRaw ? size : 1);
  if (!body || size > kMostBlockBytes) return std::nullopt;

  const std::span out(literals_.get(size), size);
  if (kind == kRaw) std::ranges::copy(*body, out.begin());
  if (kind == kRepeatedByte) std::ranges::fill(out, body->front());
  if (kind == kWithNewCode) has_huffman_ = huffman_.read(*body);
  if (is_coded && !(has_huffman_ && decode_literals(huffman_, *body, form > 0, out))) return std::nullopt;
  return out;
}

}  // namespace

std::optional<std::size_t> inflate(CompressedBlock block) {
  enum Kind { kRaw, kRepeatedByte, kCompressed };
  Input input = block.input;
  const auto frame = read_frame_header(input);
  if (!frame) return std::nullopt;
  CompressedBlocks blocks;
  FrameOutput output{block.output.data(), block.output.data(), block.output.data() + block.output.size()};
  for (bool is_last = false; !is_last;) {
    const auto header = take_number(input, 3);
    if (!header) return std::nullopt;
    is_last = *header % 2 == 1;
    const std::size_t kind = *header / 2 % 4, size = *header / 8;
    const auto body = take(input, kind == kRepeatedByte ? 1 : size);
    if (!body || size > kMostBlockBytes || kind > kCompressed) return std::nullopt;
    if (kind == kRaw && !append(*body, output)) return std::nullopt;
    if (kind == kCompressed && !blocks.inflate(*body, output)) return std::nullopt;
    if (kind != kRepeatedByte) continue;
    if (std::cmp_greater(size, output.end - output.next)) return std::nullopt;
    output.next = std::fill_n(output.next, size, body->front());
  }
  const std::size_t written = output.next - output.begin;
  if (!input.empty() || frame->content_size.value_or(written) != written) return std::nullopt;
  return written;
}

}  // namespace jaldi::zstd_frame
