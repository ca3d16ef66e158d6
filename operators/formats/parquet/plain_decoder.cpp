#include "operators/formats/parquet/plain_decoder.h"

#include <cstring>
#include <utility>

#include "operators/formats/damage.h"

namespace jaldi {
namespace {

[[noreturn]] void throw_overrun() { throw Damage("a page has fewer values than its header says"); }

}  // namespace

Column PlainDecoder::read(const ValueLayout& layout, const Positions& positions) {
  if (text_) return to_column(layout, read_fixed(sizeof(StringRef), positions), positions.count, text_);
  const bool has_lengths = layout.physical == PhysicalType::kByteArray;
  Buffer values = has_lengths ? read_strings(positions) : read_fixed(layout.width, positions);
  return to_column(layout, std::move(values), positions.count, page_);
}

void PlainDecoder::index(const ValueLayout& layout, std::size_t count) {
  if (layout.physical == PhysicalType::kByteArray) {
    text_ = std::exchange(page_, read_strings({.count = count}));
  } else if (count * layout.width > page_.size()) {
    throw_overrun();
  }
}

Column PlainDecoder::read_any(const ValueLayout& layout, RowIds places) const {
  return to_column(layout, pick_any(page_, text_ ? sizeof(StringRef) : layout.width, places), places.size(),
                   text_);
}

Buffer PlainDecoder::read_fixed(std::size_t width, const Positions& positions) const {
  if (positions.count == 0) return Buffer::allocate(0);
  if ((positions[positions.count - 1] + 1ULL) * width > page_.size()) throw_overrun();
  return pick(page_, width, positions);
}

Buffer PlainDecoder::read_strings(const Positions& positions) {
  const char* page = page_.data<char>();
  const std::size_t page_size = page_.size();
  if (positions.count > page_size / sizeof(std::uint32_t)) throw_overrun();
  std::size_t offset = next_offset_;
  const auto next_size = [&] {
    std::uint32_t size = 0;
    std::memcpy(&size, page + offset, sizeof size);
    offset += sizeof size + size;
    if (offset > page_size) throw_overrun();
    return size;
  };

  Buffer strings = Buffer::of<StringRef>(positions.count);
  auto* out = strings.data<StringRef>();
  const Positions wanted = positions;
  std::uint32_t position = next_position_;
  for (std::size_t i = 0; i < wanted.count; ++i, ++position) {
    for (const std::uint32_t target = wanted[i]; position < target; ++position) next_size();
    const std::uint32_t size = next_size();
    out[i] = StringRef::from_padded(page + offset - size, size);
  }
  next_position_ = position;
  next_offset_ = offset;
  return strings;
}

}  // namespace jaldi
