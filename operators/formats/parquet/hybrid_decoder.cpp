#include "operators/formats/parquet/hybrid_decoder.h"

#include <algorithm>
#include <cstring>

#include "operators/formats/damage.h"
#include "runtime/columns/bitmap.h"

namespace jaldi {
namespace {

/// More than a page can hold, and little enough that positions never wrap.
constexpr std::uint64_t kLongestRun = INT32_MAX;

[[noreturn]] void throw_too_few_values() { throw Damage("a page has fewer values than its header says"); }

std::uint64_t load_word(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Clears those of the `count` bits from `first` on, at most 64, that are clear in `bits`.
[[gnu::always_inline]] inline void clear_as(std::uint64_t bits, std::size_t count, std::uint64_t* words,
                                            std::size_t first) {
  const std::uint64_t cleared = ~bits & ~std::uint64_t{0} >> (64 - count);
  words[first / 64] &= ~(cleared << first % 64);
  words[first / 64 + 1] &= ~(cleared >> 1 >> (63 - first % 64));
}

/// Scattered NULLs give a few packed bytes and a run of ones in turns, which branches foresee. Takes those
/// from bit `first` of a bitmap that begins with all bits set, and returns where they end.
std::size_t clear_scattered_bits(HybridStream& stream, std::uint64_t* words, std::size_t first,
                                 std::size_t count) {
  const std::uint8_t* next = stream.next;
  for (const std::uint8_t* end = stream.end; first < count && end - next > std::ptrdiff_t{sizeof *words};) {
    const std::size_t header = next[0];
    if (header % 2 == 1) {
      const std::size_t bytes = header / 2;
      if (bytes - 1 >= sizeof *words) break;
      clear_as(load_word(next + 1), 8 * bytes, words, first);
      first += 8 * bytes;
      next += 1 + bytes;
    } else if (header < 0x80 && next[1] == 1) {
      first += header / 2;
      next += 2;
    } else if (header >= 0x80 && next[1] < 0x80 && next[2] == 1) {
      first += (header & 0x7F) / 2 + next[1] * std::size_t{64};
      next += 3;
    } else {
      break;
    }
  }
  stream.next = next;
  return first;
}

}  // namespace

HybridDecoder::HybridDecoder(Buffer bytes, std::uint32_t width) : bytes_(std::move(bytes)) {
  if (width > 32) throw Damage("a page's dictionary codes are wider than 32 bits");
  stream_ = {bytes_.data<std::uint8_t>(), bytes_.data<std::uint8_t>() + bytes_.size(), width};
  run_.width = width;
}

HybridDecoder HybridDecoder::of_bare_bits(Buffer bytes, std::uint32_t width) {
  HybridDecoder decoder(std::move(bytes), width);
  decoder.stream_.next = decoder.stream_.end;
  decoder.run_.bytes = decoder.bytes_.data<std::uint8_t>();
  decoder.run_.count = std::min(decoder.bytes_.size() * 8 / width, kLongestRun);
  return decoder;
}

/// Notes that so many values after the current run have been taken from the stream.
void HybridDecoder::pass_whole_runs(std::size_t values) {
  run_begin_ = run_end() + values;
  run_.count = 0;
}

void HybridDecoder::seek(std::uint32_t position) {
  while (position >= run_end()) {
    if (position > run_end()) pass_whole_runs(skip_whole_runs(stream_, position - run_end()));
    next_run();
  }
}

void HybridDecoder::next_run() {
  const std::uint8_t*& next = stream_.next;
  ++stream_.runs;
  std::uint64_t header = 0;
  for (int shift = 0;; shift += 7) {
    if (next == stream_.end || shift > 28) throw_too_few_values();
    const std::uint8_t byte = *next++;
    header |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  const std::size_t left = stream_.end - next;
  const bool is_packed = header % 2 == 1;
  std::uint64_t count = is_packed ? header / 2 * 8 : header / 2;
  std::size_t size = is_packed ? header / 2 * run_.width : (run_.width + 7) / 8;
  if (size > left) {
    if (!is_packed) throw_too_few_values();
    size = left;  // Some writers leave out the filling of the last group.
    count = left * 8 / run_.width;
  }
  run_begin_ += run_.count;
  run_.count = std::min(count, kLongestRun);
  run_.bytes = is_packed ? next : nullptr;
  if (!is_packed) {
    std::memcpy(&repeated_, next, sizeof repeated_);
    repeated_ &= (1ULL << (8 * size)) - 1;
    if (std::uint64_t{repeated_} >> run_.width != 0) throw Damage("a page repeats a value that is too wide");
  }
  next += size;
}

/// Finding a value's run costs as much as decoding a few others, or a hundred if runs are so short that it
/// takes a mispredicted branch.
bool HybridDecoder::is_cheaper_to_read_all(const Positions& positions) const {
  constexpr std::size_t kShortRun = 100;
  const std::size_t span = positions[positions.count - 1] - positions[0] + 1;
  return span < (run_end() < kShortRun * stream_.runs ? kShortRun : 2) * positions.count;
}

void HybridDecoder::read(const Positions& positions, std::uint32_t* out) {
  if (positions.count == 0) return;
  seek(positions[0]);
  if (!positions.is_range() && is_cheaper_to_read_all(positions)) {
    const std::size_t span = positions[positions.count - 1] - positions[0] + 1;
    const Buffer all = Buffer::of<std::uint32_t>(span);
    read({.base = positions[0], .count = span}, all.data<std::uint32_t>());
    return pick_ascending(all.data<std::uint32_t>(), positions.offsets, positions.count, out);
  }
  for (std::size_t done = 0; done < positions.count;) {
    seek(positions[done]);
    done += read_from_run(positions, done, out + done);
    if (!positions.is_range() || done == positions.count) continue;
    const std::size_t decoded = decode_whole_runs(stream_, positions.count - done, out + done);
    pass_whole_runs(decoded);
    done += decoded;
  }
}

std::size_t HybridDecoder::read_from_run(const Positions& positions, std::size_t done,
                                         std::uint32_t* out) const {
  const std::size_t wanted = positions.count - done;
  const std::uint32_t first = positions[done] - run_begin_;
  std::size_t count = std::min<std::size_t>(wanted, run_.count - first);
  if (positions.is_range()) {
    if (run_.bytes != nullptr) {
      unpack_range(run_, first, count, out);
      return count;
    }
  } else {
    const std::uint32_t base = positions.base - run_begin_;
    const std::uint32_t* offsets = positions.offsets + done;
    if (run_.bytes != nullptr) return unpack_selected(run_, base, offsets, wanted, out);
    const auto is_inside = [&](std::uint32_t offset) { return base + offset < run_.count; };
    count = std::partition_point(offsets, offsets + count, is_inside) - offsets;
  }
  const std::uint32_t value = repeated_;
  for (std::size_t i = 0; i < count; i += 16) std::fill_n(out + i, 16, value);
  return count;
}

Buffer HybridDecoder::read_bitmap(std::uint32_t count) {
  seek(0);
  if (run_.bytes == nullptr && repeated_ == 1 && run_.count >= count) return {};
  Buffer bitmap = make_bitmap(count, true);
  auto* words = bitmap.data<std::uint64_t>();
  while (true) {
    const std::size_t some = std::min(run_.count, count - run_begin_);
    for (std::size_t i = 0; i < some && (run_.bytes != nullptr || repeated_ == 0); i += 64) {
      clear_as(run_.bytes != nullptr ? load_word(run_.bytes + i / 8) : 0, std::min<std::size_t>(64, some - i),
               words, run_begin_ + i);
    }
    const std::size_t done = clear_scattered_bits(stream_, words, run_end(), count);
    if (done >= count) break;
    pass_whole_runs(done - run_end());
    next_run();
  }
  return count_set_bits(words, count) == count ? Buffer() : bitmap;
}

}  // namespace jaldi
