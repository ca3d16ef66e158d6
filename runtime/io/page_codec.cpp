#include "runtime/io/page_codec.h"

#include <lz4.h>

#include <algorithm>

#include "runtime/columns/column_builder.h"
#include "runtime/columns/hash.h"

// A page is a Header and then an LZ4 block, which holds: the row count and the column count; then for each
// column its type's text and its body. A body is the size, whether it is narrow and whether it has NULLs; the
// validity words if so; the values (for strings, their sizes and then their bytes); and the children's
// bodies. Numbers are 64-bit and little-endian, and each part is padded to 16 bytes.

namespace jaldi {
namespace {

constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kPartAlignment = 16;

struct Header {
  std::uint64_t checksum;  ///< Of all that follows it.
  std::uint32_t version;
  std::uint32_t raw_bytes;
};

struct BodyHeader {
  std::uint64_t size;
  std::uint32_t narrow;
  std::uint32_t has_nulls;
};

std::size_t padded(std::size_t bytes) {
  return (bytes + kPartAlignment - 1) / kPartAlignment * kPartAlignment;
}

std::uint64_t checksum_of(const Buffer& page) {
  return hash_bytes(page.data<char>() + sizeof(std::uint64_t), page.size() - sizeof(std::uint64_t));
}

[[noreturn]] void throw_damaged() { throw Error(ErrorCode::kData, "a page of intermediate rows is damaged"); }

class PageWriter {
 public:
  explicit PageWriter(const Batch& batch) {
    write_value(std::array<std::uint64_t, 2>{batch.rows, batch.columns.size()});
    for (const Column& column : batch.columns) {
      const std::string type = column.type().to_string();
      write_value<std::uint64_t>(type.size());
      write(type.data(), type.size());
      // Compacting drops the list elements that no row uses.
      write_body((column.type().is_nested() ? compact(column) : column).flatten_keeping_width());
    }
  }

  [[nodiscard]] std::string_view bytes() const { return {buffer_.data<char>(), size_}; }

 private:
  void write_body(const Column& flat) {
    write_value(BodyHeader{flat.size(), flat.parts().narrow, flat.may_have_nulls()});
    if (flat.may_have_nulls()) write(flat.validity(), bitmap_words(flat.size()) * sizeof(std::uint64_t));
    if (flat.storage() == Storage::kString) {
      write_strings({flat.values<StringRef>(), flat.size()});
    } else {
      write(flat.values<std::byte>(), flat.size() * width_of(flat.storage()));
    }
    for (const Column& child : flat.parts().children) write_body(child);
  }

  void write_strings(std::span<const StringRef> strings) {
    auto* sizes = reinterpret_cast<std::uint32_t*>(add_part(strings.size() * sizeof(std::uint32_t)));
    std::size_t total = 0;
    for (const StringRef& text : strings) total += * sizes++ = text.size();
    char* next = add_part(total);
    for (const StringRef& text : strings) next = std::copy_n(text.data(), text.size(), next);
  }

  template <typename T>
  void write_value(const T& value) {
    write(&value, sizeof(T));
  }

  void write(const void* data, std::size_t bytes) {
    std::copy_n(static_cast<const char*>(data), bytes, add_part(bytes));
  }

  char* add_part(std::size_t bytes) {
    buffer_.grow(size_ + padded(bytes), size_);
    char* part = buffer_.data<char>() + size_;
    std::fill(part + bytes, part + padded(bytes), 0);
    size_ += padded(bytes);
    return part;
  }

  Buffer buffer_ = Buffer::allocate(32 << 10);
  std::size_t size_ = 0;
};

class PageReader {
 public:
  explicit PageReader(Buffer bytes) : bytes_(std::move(bytes)) {}

  Batch read() {
    const auto [rows, columns] = read_value<std::array<std::uint64_t, 2>>();
    Batch batch{.rows = rows};
    for (std::size_t i = 0; i < columns; ++i) {
      const Buffer type = read_part(read_value<std::uint64_t>());
      batch.columns.push_back(read_body(parse_type({type.data<char>(), type.size()})));
      if (batch.columns.back().size() != rows) throw_damaged();
    }
    return batch;
  }

 private:
  Column read_body(const Type& type) {
    const auto header = read_value<BodyHeader>();
    if (header.size > UINT32_MAX || (header.narrow && type.storage() != Storage::kInt128)) throw_damaged();
    FlatParts parts{.narrow = header.narrow != 0};
    if (header.has_nulls) parts.validity = copy_part(bitmap_words(header.size) * sizeof(std::uint64_t));
    if (type.storage() == Storage::kString) {
      read_strings(header.size, parts);
    } else {
      parts.values = copy_part(header.size * width_of(parts.narrow ? Storage::kInt64 : type.storage()));
    }
    if (type.is_nested()) read_children(type, header.size, parts);
    return Column::flat(type, header.size, std::move(parts));
  }

  void read_children(const Type& type, std::size_t rows, FlatParts& parts) {
    for (const Field& field : type.fields()) {
      const std::size_t size = parts.children.emplace_back(read_body(field.type).flatten()).size();
      const auto fits = [&](ListRange range) { return std::size_t{range.offset} + range.size <= size; };
      const bool is_whole = type.storage() == Storage::kStruct
                                ? size == rows
                                : std::ranges::all_of(std::span(parts.values.data<ListRange>(), rows), fits);
      if (!is_whole) throw_damaged();
    }
  }

  void read_strings(std::size_t rows, FlatParts& parts) {
    const std::span sizes(read_part(rows * sizeof(std::uint32_t)).data<std::uint32_t>(), rows);
    std::size_t total = 0;
    for (const std::uint32_t size : sizes) total += size;
    const char* next = parts.string_data.emplace_back(copy_part(total)).data<char>();
    parts.values = Buffer::of<StringRef>(rows);
    for (std::size_t row = 0; row < rows; next += sizes[row++]) {
      parts.values.data<StringRef>()[row] = StringRef::from_padded(next, sizes[row]);
    }
  }

  template <typename T>
  T read_value() {
    return *read_part(sizeof(T)).data<T>();
  }

  // A copy, so that one column does not keep the whole page alive.
  Buffer copy_part(std::size_t bytes) { return Buffer::copy_of(read_part(bytes).data(), bytes); }

  Buffer read_part(std::size_t bytes) {
    if (bytes > bytes_.size() || padded(bytes) > bytes_.size() - offset_) throw_damaged();
    offset_ += padded(bytes);
    return bytes_.slice(offset_ - padded(bytes), bytes);
  }

  Buffer bytes_;
  std::size_t offset_ = 0;
};

}  // namespace

Buffer encode_page(const Batch& batch) {
  const PageWriter writer(batch);
  const std::string_view raw = writer.bytes();
  if (raw.size() > LZ4_MAX_INPUT_SIZE)
    throw Error(ErrorCode::kLimit, "one batch of rows cannot take over 2 GB");
  const int raw_bytes = static_cast<int>(raw.size());
  const int room = LZ4_compressBound(raw_bytes);
  const Buffer buffer = Buffer::allocate(sizeof(Header) + room);
  const int packed = LZ4_compress_default(raw.data(), buffer.data<char>() + sizeof(Header), raw_bytes, room);
  Buffer page = buffer.slice(0, sizeof(Header) + packed);
  *page.data<Header>() = {.version = kVersion, .raw_bytes = static_cast<std::uint32_t>(raw_bytes)};
  page.data<Header>()->checksum = checksum_of(page);
  return page;
}

Batch decode_page(const Buffer& page) {
  if (page.size() < sizeof(Header)) throw_damaged();
  Header header{};
  std::memcpy(&header, page.data(), sizeof(Header));
  if (header.checksum != checksum_of(page) || header.version != kVersion) throw_damaged();
  Buffer raw = Buffer::allocate(header.raw_bytes);
  const int raw_bytes = static_cast<int>(header.raw_bytes);
  const int packed = static_cast<int>(page.size() - sizeof(Header));
  if (LZ4_decompress_safe(page.data<char>() + sizeof(Header), raw.data<char>(), packed, raw_bytes) !=
      raw_bytes) {
    throw_damaged();
  }
  return PageReader(std::move(raw)).read();
}

}  // namespace jaldi
