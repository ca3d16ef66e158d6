#include "operators/formats/orc/run_encoder.h"

#include <algorithm>
#include <bit>

#include "operators/formats/orc/byte_window.h"
#include "operators/formats/orc/run_headers.h"

// Runs are kept long and their widths aligned to bytes. A codec finds more in those than short runs would
// have saved, and they are several times as fast to read.

namespace jaldi {
namespace {

using Values = std::span<const std::int64_t>;

constexpr std::size_t kLongestShortRepeat = 10;
/// Repeats get runs of their own if they are this long on average.
constexpr std::size_t kPayingRepeat = 16;

std::uint32_t aligned_width(std::uint64_t largest) {
  const auto bits = static_cast<std::uint32_t>(std::bit_width(largest));
  return bits <= 8 ? std::bit_ceil(bits) : (bits + 7) / 8 * 8;
}

/// The highest bit comes first.
template <typename NumberAt>
void append_packed(std::size_t count, std::uint32_t width, NumberAt number_at, ByteBuffer& buffer) {
  char* out = buffer.room(count * sizeof(std::uint64_t));
  const auto store = [&](std::uint64_t word) {
    word = __builtin_bswap64(word);
    std::memcpy(out, &word, sizeof word);
  };
  for (std::size_t i = 0; width >= 8 && i < count; ++i, out += width / 8) store(number_at(i) << (64 - width));
  for (std::size_t i = 0; width < 8 && i < count;) {
    const std::size_t some = std::min<std::size_t>(64 / width, count - i);
    std::uint64_t word = 0;
    for (const std::size_t end = i + some; i < end; ++i) word = word << width | number_at(i);
    store(word << (64 - some * width));
    out += (some * width + 7) / 8;
  }
  buffer.end_at(out);
}

class RunEncoder {
 public:
  RunEncoder(bool is_signed, ByteBuffer& out) : is_signed_(is_signed), out_(out) {}

  /// At most kLongestRun values.
  void encode(Values values) {
    std::int64_t min = values[0];
    std::int64_t max = min;
    std::size_t rises = 0;
    std::size_t falls = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
      min = std::min(min, values[i]);
      max = std::max(max, values[i]);
      rises += values[i] > values[i - 1];
      falls += values[i] < values[i - 1];
    }
    if (rises + falls < values.size() / kPayingRepeat) return append_repeats(values);
    // Java takes differences as signed numbers, and a base as a sign and a size.
    const bool has_differences = values.size() > 2 && max - min >= 0 && min != INT64_MIN;
    const std::uint32_t width = aligned_width(stored(min) | stored(max));
    if (has_differences && (falls == 0 || (rises == 0 && values[1] < values[0])) &&
        append_steps(values, width))
      return;
    if (has_differences && aligned_width(max - min) < width)
      return append_offsets(values, min, aligned_width(max - min));
    append_direct(values, width);
  }

 private:
  [[nodiscard]] std::uint64_t stored(std::int64_t value) const {
    return is_signed_ ? zigzag<std::uint64_t>(value) : value;
  }

  void append_header(RunKind kind, std::uint32_t code, std::size_t count) {
    out_.append_byte(kind * 64 + code * 2 + (count - 1) / 256);
    out_.append_byte(count - 1);
  }

  void append_direct(Values values, std::uint32_t width) {
    append_header(kDirectRun, width_code(width), values.size());
    if (is_signed_)
      return append_packed(
          values.size(), width, [=](std::size_t i) { return zigzag<std::uint64_t>(values[i]); }, out_);
    append_packed(values.size(), width, [=](std::size_t i) -> std::uint64_t { return values[i]; }, out_);
  }

  void append_first_step(Values values, std::uint32_t code) {
    append_header(kDeltaRun, code, values.size());
    out_.append_varint(stored(values[0]));
    out_.append_varint(zigzag<std::uint64_t>(values[1] - values[0]));
  }

  void append_repeats(Values values) {
    for (std::size_t count = 0; !values.empty(); values = values.subspan(count)) {
      count = std::ranges::find_if(values, [&](std::int64_t value) { return value != values[0]; }) -
              values.begin();
      if (count > kLongestShortRepeat) {
        append_first_step(values.first(count), 0);
      } else {
        append_direct(values.first(count), aligned_width(stored(values[0])));
      }
    }
  }

  /// For values that only rise or only fall. False unless their steps are narrower than `own_width`.
  bool append_steps(Values values, std::uint32_t own_width) {
    const auto step_at = [=](std::size_t i) -> std::uint64_t {
      return std::abs(values[i + 2] - values[i + 1]);
    };
    const std::uint64_t first = std::abs(values[1] - values[0]);
    std::uint64_t bits = 0;
    std::uint64_t differences = 0;
    for (std::size_t i = 0; i < values.size() - 2; ++i) {
      bits |= step_at(i);
      differences |= step_at(i) ^ first;
    }
    // The code of one bit stands for equal steps.
    const std::uint32_t width = std::max(2U, aligned_width(bits));
    if (differences != 0 && width >= own_width) return false;
    append_first_step(values, differences == 0 ? 0 : width_code(width));
    if (differences != 0) append_packed(values.size() - 2, width, step_at, out_);
    return true;
  }

  /// Only a patched run has a base, and some readers insist on a patch. It gets one that changes nothing.
  void append_offsets(Values values, std::int64_t base, std::uint32_t width) {
    const std::uint64_t size = std::abs(base);
    const auto base_width = static_cast<std::uint32_t>(std::bit_width(size) / 8 * 8 + 8);
    append_header(kPatchedRun, width_code(width), values.size());
    out_.append_byte((base_width / 8 - 1) * 32);
    out_.append_byte(1);
    append_packed(
        1, base_width, [&](std::size_t) { return size | std::uint64_t{base < 0} << (base_width - 1); }, out_);
    append_packed(
        values.size(), width, [=](std::size_t i) -> std::uint64_t { return values[i] - base; }, out_);
    out_.append_byte(0);
  }

  bool is_signed_;
  ByteBuffer& out_;
};

}  // namespace

void append_integer_runs(Values values, bool is_signed, ByteBuffer& out) {
  for (std::size_t at = 0; at < values.size(); at += kLongestRun)
    RunEncoder(is_signed, out).encode(values.subspan(at, std::min(kLongestRun, values.size() - at)));
}

void append_byte_runs(std::span<const std::uint8_t> values, ByteBuffer& out) {
  constexpr std::size_t kMostLiterals = 128;
  constexpr std::size_t kLongestRepeat = 127 + kShortestRepeat;
  const auto repeats_at = [&](std::size_t at) {
    std::uint64_t word = 0;
    if (at + sizeof word > values.size()) return false;
    std::memcpy(&word, &values[at], sizeof word);
    return word == std::rotl(word, 8);
  };
  for (std::size_t count = 0; !values.empty(); values = values.subspan(count)) {
    const bool repeats = repeats_at(0);
    const std::size_t most = std::min(values.size(), repeats ? kLongestRepeat : kMostLiterals);
    for (count = 1; count < most && (repeats ? values[count] == values[0] : !repeats_at(count));) ++count;
    out.append_byte(repeats ? count - kShortestRepeat : 256 - count);
    out.append({reinterpret_cast<const char*>(values.data()), repeats ? 1 : count});
  }
}

}  // namespace jaldi
