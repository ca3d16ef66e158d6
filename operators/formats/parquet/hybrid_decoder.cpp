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

/// Sets `count` bits, from `first` on, to those that `word_at(i)` gives for each 64 of them.
template <typename WordAt>
void append_bits(std::uint64_t* words, std::size_t first, std::size_t count, WordAt word_at) {
  const std::size_t shift = first % 64;
  words += first / 64;
  for (std::size_t i = 0; i < bitmap_words(count); ++i) {
    const std::uint64_t word = word_at(i);
    words[i] = (words[i] & ((1ULL << shift) - 1)) | word << shift;
    words[i + 1] = word >> 1 >> (63 - shift);
  }
}

}  // namespace

HybridDecoder::HybridDecoder(Buffer bytes, std::uint32_t width) : bytes_(std::move(bytes)) {
  if (width > 32) throw Damage("a page's dictionary codes are wider than 32 bits");
  run_.width = width;
}

HybridDecoder HybridDecoder::of_bare_bits(Buffer bytes, std::uint32_t width) {
  HybridDecoder decoder(std::move(bytes), width);
  decoder.next_header_ = decoder.bytes_.size();
  decoder.run_.bytes = decoder.bytes_.data<std::uint8_t>();
  decoder.run_.count = std::min(decoder.bytes_.size() * 8 / width, kLongestRun);
  return decoder;
}

void HybridDecoder::next_run() {
  const auto* bytes = bytes_.data<std::uint8_t>();
  std::uint64_t header = 0;
  for (int shift = 0;; shift += 7) {
    if (next_header_ == bytes_.size() || shift > 28) throw_too_few_values();
    const std::uint8_t byte = bytes[next_header_++];
    header |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  const std::size_t left = bytes_.size() - next_header_;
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
  run_.bytes = is_packed ? bytes + next_header_ : nullptr;
  if (!is_packed) {
    std::memcpy(&repeated_, bytes + next_header_, sizeof repeated_);
    repeated_ &= (1ULL << (8 * size)) - 1;
    if (std::uint64_t{repeated_} >> run_.width != 0) throw Damage("a page repeats a value that is too wide");
  }
  next_header_ += size;
}

void HybridDecoder::read(const Positions& positions, std::uint32_t* out) {
  if (!positions.is_range() && positions.count > 0) {
    // Where most values are wanted, finding each one's run costs more than decoding the others.
    const std::size_t span = positions[positions.count - 1] - positions[0] + 1;
    if (span < 2 * positions.count) {
      const Buffer all = Buffer::of<std::uint32_t>(span);
      read({.base = positions[0], .count = span}, all.data<std::uint32_t>());
      return pick_ascending(all.data<std::uint32_t>(), positions.offsets, positions.count, out);
    }
  }
  for (std::size_t done = 0; done < positions.count;) {
    seek(positions[done]);
    done += read_from_run(positions, done, out + done);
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
  Buffer bitmap = Buffer::of<std::uint64_t>(bitmap_words(count));
  auto* words = bitmap.data<std::uint64_t>();
  words[0] = 0;
  for (std::uint32_t done = 0; done < count; done += run_.count) {
    seek(done);
    append_bits(words, done, std::min(run_.count, count - done), [&](std::size_t i) {
      std::uint64_t word = -std::uint64_t{repeated_};
      if (run_.bytes != nullptr) std::memcpy(&word, run_.bytes + i * sizeof word, sizeof word);
      return word;
    });
  }
  return count_set_bits(words, count) == count ? Buffer() : bitmap;
}

}  // namespace jaldi
