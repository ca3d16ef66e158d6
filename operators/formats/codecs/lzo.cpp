#include "operators/formats/codecs/lzo.h"

#include <algorithm>

// An instruction is a copy followed by up to three literals, or else a longer run of literals. What the
// codes below 16 mean depends on how many literals came just before.

namespace jaldi {
namespace {

class LzoReader {
 public:
  explicit LzoReader(CompressedBlock block) : input_(block.input), output_(block.output) {}

  /// A block may hold several streams, each with its own end mark.
  std::ptrdiff_t inflate() {
    while (!input_.empty() && !is_damaged_) inflate_stream();
    return is_damaged_ ? -1 : static_cast<std::ptrdiff_t>(written_);
  }

 private:
  static constexpr std::size_t kFirstLiteralBias = 17;
  static constexpr std::size_t kFarDistance = 16'384;

  void inflate_stream() {
    std::size_t literals = input_[0] > kFirstLiteralBias ? take_byte() - kFirstLiteralBias : 0;
    for (copy_literals(literals); !is_damaged_; copy_literals(literals)) {
      const std::size_t code = take_byte();
      if (code < 16 && literals == 0) {
        literals = take_length(code, 15) + 3;
      } else if (code < 16) {
        const bool is_after_run = literals > 3;
        copy_earlier(take_byte() * 4 + code / 4 + (is_after_run ? 2049 : 1), is_after_run ? 3 : 2);
        literals = code % 4;
      } else if (code >= 64) {
        copy_earlier(take_byte() * 8 + code / 4 % 8 + 1, code / 32 + 1);
        literals = code % 4;
      } else {
        const bool is_far = code < 32;
        const std::size_t length = take_length(code, is_far ? 7 : 31) + 2;
        const std::size_t low = take_byte();
        const std::size_t distance =
            take_byte() * 64 + low / 4 + (is_far ? kFarDistance * (code / 8 - 1) : 1);
        if (is_far && distance == kFarDistance) return;
        copy_earlier(distance, length);
        literals = low % 4;
      }
    }
  }

  std::size_t take_byte() {
    is_damaged_ |= input_.empty();
    if (is_damaged_) return 1;
    const std::size_t byte = input_[0];
    input_ = input_.subspan(1);
    return byte;
  }

  /// If the code's own bits are 0, the length goes on up to the next byte that is not.
  std::size_t take_length(std::size_t code, std::size_t mask) {
    std::size_t length = 0;
    std::size_t part = code & mask;
    for (std::size_t step = mask; part == 0; step = UINT8_MAX) {
      length += step;
      part = take_byte();
    }
    return length + part;
  }

  void copy_literals(std::size_t length) {
    is_damaged_ |= length > std::min(input_.size(), output_.size() - written_);
    if (is_damaged_) return;
    std::copy_n(input_.data(), length, output_.data() + written_);
    input_ = input_.subspan(length);
    written_ += length;
  }

  void copy_earlier(std::size_t distance, std::size_t length) {
    is_damaged_ |= distance > written_ || length > output_.size() - written_;
    if (is_damaged_) return;
    std::uint8_t* out = output_.data() + written_;
    const std::uint8_t* source = out - distance;
    for (std::size_t i = 0; i < length; ++i) out[i] = source[i];
    written_ += length;
  }

  std::span<const std::uint8_t> input_;
  std::span<std::uint8_t> output_;
  std::size_t written_ = 0;
  bool is_damaged_ = false;
};

}  // namespace

std::ptrdiff_t inflate_lzo(CompressedBlock block) { return LzoReader(block).inflate(); }

}  // namespace jaldi
