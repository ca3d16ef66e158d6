#include "operators/formats/parquet/page_expansion.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "operators/formats/bit_unpacking.h"
#include "operators/formats/byte_cursor.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

/// Adds up `count` packed differences from `value` on, and returns the last sum.
template <typename T>
T sum_differences(const std::uint8_t* bytes, std::uint32_t width, std::size_t count, T least, T value,
                  T* out) {
  if (width > 32) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
    for (std::size_t i = 0; i < count; ++i) {
      UInt128 bits = 0;
      std::memcpy(&bits, bytes + i * width / 8, sizeof bits);
      out[i] = value += least + static_cast<T>(static_cast<std::uint64_t>(bits >> i * width % 8) & mask);
    }
    return value;
  }
  constexpr std::size_t kStep = 256;
  std::uint32_t differences[kStep + Buffer::kPadding / sizeof(std::uint32_t)];
  for (std::size_t first = 0; first < count; first += kStep) {
    const std::size_t some = std::min(kStep, count - first);
    unpack_range({bytes, width, static_cast<std::uint32_t>(count)}, first, some, differences);
    for (std::size_t i = 0; i < some; ++i) out[first + i] = value += least + differences[i];
  }
  return value;
}

/// DELTA_BINARY_PACKED. T is unsigned, since the sums may wrap.
template <typename T>
Buffer read_deltas(ByteCursor& page, std::size_t most_values) {
  const std::uint64_t block_values = page.read_varint();
  const std::uint64_t parts = page.read_varint();
  const std::uint64_t count = page.read_varint();
  auto value = static_cast<T>(page.read_zigzag());
  page.expect(count <= most_values);
  Buffer values = Buffer::of<T>(count);
  T* out = values.data<T>();
  out[0] = value;
  if (count <= 1) return values;

  page.expect(parts > 0 && block_values <= INT32_MAX && parts <= block_values &&
              block_values % (8 * parts) == 0);
  const std::size_t part_values = block_values / parts;
  for (std::size_t done = 1; done < count;) {
    const auto least = static_cast<T>(page.read_zigzag());
    for (const std::uint8_t width : page.take(parts)) {
      if (done == count) break;  // The widths of the parts that are left mean nothing.
      page.expect(width <= 64);
      const std::size_t some = std::min(part_values, count - done);
      // Some writers leave out the filling of the last part.
      const std::string_view bytes =
          page.take(std::clamp(page.bytes_left(), (some * width + 7) / 8, part_values * width / 8));
      value = sum_differences(reinterpret_cast<const std::uint8_t*>(bytes.data()), width, some, least, value,
                              out + done);
      done += some;
    }
  }
  return values;
}

std::span<const std::uint32_t> numbers_in(const Buffer& buffer) {
  return {buffer.data<std::uint32_t>(), buffer.size() / sizeof(std::uint32_t)};
}

/// DELTA_LENGTH_BYTE_ARRAY, as StringRefs into the page.
Buffer read_strings(ByteCursor& page, std::size_t most_values) {
  const Buffer lengths = read_deltas<std::uint32_t>(page, most_values);
  Buffer strings = Buffer::of<StringRef>(numbers_in(lengths).size());
  auto* out = strings.data<StringRef>();
  for (const std::uint32_t size : numbers_in(lengths))
    *out++ = StringRef::from_padded(page.take(size).data(), size);
  return strings;
}

/// DELTA_BYTE_ARRAY: each string begins with some of the one before it.
PlainDecoder read_prefixed_strings(ByteCursor& page, const ValueLayout& layout, std::size_t most_values) {
  const Buffer prefix_buffer = read_deltas<std::uint32_t>(page, most_values);
  const Buffer suffix_buffer = read_deltas<std::uint32_t>(page, most_values);
  const auto prefixes = numbers_in(prefix_buffer), suffixes = numbers_in(suffix_buffer);
  page.expect(prefixes.size() == suffixes.size());
  const bool is_fixed = layout.physical == PhysicalType::kFixedByteArray;
  std::uint64_t total = 0;
  for (std::uint64_t i = 0, size = 0, unclaimed = page.bytes_left(); i < prefixes.size(); ++i) {
    page.expect(prefixes[i] <= size && suffixes[i] <= unclaimed);
    unclaimed -= suffixes[i];
    total += size = prefixes[i] + std::uint64_t{suffixes[i]};
    page.expect(!is_fixed || size == layout.width);
  }
  if (total > UINT32_MAX) throw Error(ErrorCode::kLimit, "a page's strings take more than 4 GiB");

  Buffer text = Buffer::allocate(total);
  // Most pieces are short, and both sides are padded. The two may overlap past the piece's end.
  const auto copy = [](char* to, const char* from, std::size_t size) {
    size <= 32 ? std::memmove(to, from, 32) : std::memcpy(to, from, size);
  };
  char* next = text.data<char>();
  const char* previous = next;
  for (std::size_t i = 0; i < prefixes.size(); ++i) {
    copy(next, previous, prefixes[i]);
    copy(next + prefixes[i], page.take(suffixes[i]).data(), suffixes[i]);
    previous = std::exchange(next, next + prefixes[i] + suffixes[i]);
  }
  if (is_fixed) return PlainDecoder(std::move(text));

  Buffer strings = Buffer::of<StringRef>(prefixes.size());
  next = text.data<char>();
  for (std::size_t i = 0; i < prefixes.size(); next += prefixes[i] + suffixes[i], ++i)
    strings.data<StringRef>()[i] = StringRef::from_padded(next, prefixes[i] + suffixes[i]);
  return {std::move(strings), std::move(text)};
}

/// With a constant width the loop becomes vector shuffles. It is 0 for any other.
template <std::size_t kWidth>
void interleave(const std::byte* __restrict streams, std::size_t any_width, std::size_t count,
                std::byte* __restrict out) {
  const std::size_t width = kWidth > 0 ? kWidth : any_width;
  for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (std::size_t stream = 0; stream < width; ++stream)
      out[i * width + stream] = streams[stream * count + i];
  }
}

/// BYTE_STREAM_SPLIT: all first bytes, then all second bytes, and so on.
Buffer join_streams(const Buffer& streams, std::size_t width) {
  if (streams.size() % width != 0) throw Damage("a page's byte streams differ in length");
  Buffer values = Buffer::allocate(streams.size());
  (width == 4   ? interleave<4>
   : width == 8 ? interleave<8>
                : interleave<0>)(streams.data(), width, streams.size() / width, values.data());
  return values;
}

}  // namespace

PlainDecoder expand_page(PageEncoding encoding, const ValueLayout& layout, const Buffer& bytes,
                         std::size_t most_values) {
  using enum PhysicalType;
  // A page of nothing but NULLs may lack even the bytes that lead its values.
  if (bytes.size() == 0) return PlainDecoder(bytes);
  ByteCursor page({bytes.data<char>(), bytes.size()}, "a page");
  switch (encoding) {
    case PageEncoding::kDeltaBinaryPacked:
      if (layout.physical == kInt32) return PlainDecoder(read_deltas<std::uint32_t>(page, most_values));
      if (layout.physical == kInt64) return PlainDecoder(read_deltas<std::uint64_t>(page, most_values));
      break;
    case PageEncoding::kDeltaLengthByteArray:
      if (layout.physical == kByteArray) return {read_strings(page, most_values), bytes};
      break;
    case PageEncoding::kDeltaByteArray:
      if (layout.physical >= kByteArray) return read_prefixed_strings(page, layout, most_values);
      break;
    case PageEncoding::kByteStreamSplit:
      if (layout.physical != kBoolean && layout.physical != kByteArray)
        return PlainDecoder(join_streams(bytes, layout.width));
      break;
    default:
      if (encoding > PageEncoding::kByteStreamSplit) {
        throw Error(
            ErrorCode::kUnsupported,
            "Parquet's encoding number " + std::to_string(static_cast<int>(encoding)) + " is not supported");
      }
  }
  throw Damage("a page's encoding does not suit its type");
}

}  // namespace jaldi
