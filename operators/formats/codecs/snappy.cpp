#include "operators/formats/codecs/snappy.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "operators/formats/codecs/snappy_vectors.h"

// A Snappy stream is a chain of short elements, and where one begins is known only from the one before, so a
// single stream leaves most of a core idle. Here several streams, the lanes, take turns element by element.
//
// One block can fill several lanes. Compressors start afresh every 64 KiB of their input, and no copy reaches
// back across such a seam. The format does not promise this, nor say where the seams are, so they are
// guessed. A wrong guess is always noticed, because each lane must end exactly where the next began and may
// copy only its own output. The block is then inflated again as one lane.
//
// A processor that can permute 64 bytes at once needs no lanes: see snappy_vectors.cpp.

namespace jaldi {
namespace {

using namespace snappy_stream;

constexpr std::size_t kLanes = 4;
constexpr std::size_t kFragmentSize = 64 * 1024;

/// Advances the first lanes in turns, until one of them is near an end or at an element that needs care.
/// Returns that lane.
template <std::size_t... kLane>
Lane& run_unchecked(Lane* lanes, std::index_sequence<kLane...>) {
  while (true) {
    Lane& shortest = *std::ranges::min_element(lanes, lanes + sizeof...(kLane), {}, &Lane::unchecked_steps);
    std::size_t steps = shortest.unchecked_steps();
    if (steps == 0) return shortest;
    const std::uint8_t* in[] = {lanes[kLane].in...};
    std::uint8_t* out[] = {lanes[kLane].out...};
    std::size_t stopped = 0;
    while (((step_unchecked(in[kLane], out[kLane], lanes[kLane]) || (stopped = kLane, false)) && ...)) {
      if (--steps == 0) break;
    }
    ((lanes[kLane].in = in[kLane], lanes[kLane].out = out[kLane]), ...);
    if (steps > 0) return lanes[stopped];
  }
}

template <std::size_t kCount = kLanes>
Lane& run_unchecked(Lane* lanes, std::size_t count) {
  if constexpr (kCount > 1) {
    if (count < kCount) return run_unchecked<kCount - 1>(lanes, count);
  }
  return run_unchecked(lanes, std::make_index_sequence<kCount>());
}

/// Runs all lanes to their ends, and empties the list. False for damage.
bool run_lanes(std::vector<Lane>& lanes) {
  while (!lanes.empty()) {
    Lane& lane = run_unchecked(lanes.data(), lanes.size());
    do {
      if (lane.in != lane.in_end && !step_checked(lane)) return false;
    } while (lane.in != lane.in_end && lane.unchecked_steps() == 0);
    if (lane.in != lane.in_end) continue;
    if (lane.out != lane.out_end) return false;
    lane = lanes.back();
    lanes.pop_back();
  }
  return true;
}

/// The first place from `in` up to `last` that looks like a seam: a literal after which, for a good while, no
/// copy reaches back past it. `in` need not begin an element, since a misread chain soon joins the true one.
const std::uint8_t* find_seam(const std::uint8_t* in, const std::uint8_t* last, const std::uint8_t* end) {
  constexpr std::size_t kConvincingCopies = 48;
  const std::uint8_t* seam = nullptr;
  std::size_t yielded = 0;
  std::size_t copies = 0;
  while (end - in > 4 && (in <= last || seam != nullptr)) {
    std::size_t length = kTags.length[*in];
    std::size_t encoded_size = kTags.encoded_size[*in];
    const bool is_literal = *in % 4 == kLiteral;
    if (is_irregular(*in)) [[unlikely]] {
      // Most likely misread, unless it is a literal of modest length.
      const bool is_modest = is_literal && length == kLongestShortLiteral + 1;
      length = is_modest ? in[1] + 1 : 0;
      encoded_size = is_modest ? length + 2 : 1;
      if (!is_modest) seam = nullptr;
    }
    // Of two literals in a row, the first ends a fragment.
    const bool begins = is_literal & (copies == 0) & (length > 0);
    const bool reaches_past = kTags.offset(in) > yielded;
    seam = begins ? in : seam;
    seam = reaches_past ? nullptr : seam;
    yielded = seam != nullptr ? (begins ? 0 : yielded) + length : 0;
    copies = seam != nullptr ? copies + !is_literal : 0;
    if (copies == kConvincingCopies) return seam;
    in += std::min<std::size_t>(encoded_size, end - in);
  }
  return nullptr;
}

/// Cuts `whole` into up to `wanted` lanes, at seams that are where an even rate of compression would put
/// them.
void cut_at_seams(const Lane& whole, std::size_t wanted, std::vector<Lane>& lanes) {
  const std::size_t in_size = whole.in_end - whole.in;
  const std::size_t out_size = whole.out_end - whole.out;
  const std::size_t fragments = (out_size + kFragmentSize * 3 / 4) / kFragmentSize;  // Not a tiny last one.
  const bool is_mostly_literals = in_size > out_size - out_size / 16;
  const std::size_t count = is_mostly_literals ? 1 : std::min(wanted, fragments);
  Lane rest = whole;
  std::size_t fragment = 0;
  for (std::size_t cut = 1; cut < count; ++cut) {
    const std::size_t fragment_input = in_size * kFragmentSize / out_size;
    fragment = std::max(fragment + 1, (out_size * cut / count + kFragmentSize / 2) / kFragmentSize);
    const std::uint8_t* expected = whole.in + fragment * fragment_input;
    const std::uint8_t* seam = nullptr;
    for (const std::size_t margin : {fragment_input / 64, fragment_input / 6}) {
      if (seam == nullptr) seam = find_seam(expected - margin, expected + margin, whole.in_end);
    }
    if (seam == nullptr || seam <= rest.in) continue;
    std::uint8_t* out = whole.out + fragment * kFragmentSize;
    lanes.push_back({rest.in, seam, rest.out, rest.out, out});
    rest = {seam, whole.in_end, out, out, whole.out_end};
  }
  lanes.push_back(rest);
}

/// The lane of a whole block; nothing unless the block begins with a size that fits its output, which is then
/// cut to that.
std::optional<Lane> open_block(CompressedBlock& block) {
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(block.input.size(), 5); ++i) {
    size |= std::uint64_t{block.input[i] & 0x7FU} << (7 * i);
    if (block.input[i] >= 0x80) continue;
    if (size > block.output.size()) break;
    block.output = block.output.first(size);
    const std::uint8_t* in = block.input.data();
    std::uint8_t* out = block.output.data();
    return Lane{in + i + 1, in + block.input.size(), out, out, out + size};
  }
  return std::nullopt;
}

class Snappy final : public Decompressor {
 public:
  [[nodiscard]] std::size_t blocks_at_once() const override { return kLanes; }

  bool inflate_within(std::span<CompressedBlock> blocks) override {
    if (blocks.empty()) return true;
    const std::size_t lanes_per_block = (kLanes + blocks.size() - 1) / blocks.size();
    if (lanes_per_block > 1 && wrong_guesses_ < kMostWrongGuesses) {
      if (inflate_in_lanes(blocks, lanes_per_block)) return true;
      ++wrong_guesses_;
    }
    return inflate_in_lanes(blocks, 1);
  }

 private:
  static constexpr int kMostWrongGuesses = 2;

  bool inflate_in_lanes(std::span<CompressedBlock> blocks, std::size_t lanes_per_block) {
    lanes_.clear();
    for (CompressedBlock& block : blocks) {
      const auto whole = open_block(block);
      if (!whole) return false;
      cut_at_seams(*whole, lanes_per_block, lanes_);
    }
    return run_lanes(lanes_);
  }

  std::vector<Lane> lanes_;
  int wrong_guesses_ = 0;
};

class VectorSnappy final : public Decompressor {
 public:
  explicit VectorSnappy(VectorInflater inflate_most) : inflate_most_(inflate_most) {}

  bool inflate_within(std::span<CompressedBlock> blocks) override {
    ends_.clear();
    for (CompressedBlock& block : blocks) {
      auto lane = open_block(block);
      if (!lane || !inflate_most_(*lane)) return false;
      ends_.push_back(*lane);
    }
    return run_lanes(ends_);
  }

 private:
  VectorInflater inflate_most_;
  std::vector<Lane> ends_;
};

}  // namespace

std::unique_ptr<Decompressor> make_snappy_decompressor() {
  if (const VectorInflater inflater = vector_inflater()) return std::make_unique<VectorSnappy>(inflater);
  return std::make_unique<Snappy>();
}

}  // namespace jaldi
