#include <algorithm>
#include <bit>

#include "operators/formats/parquet/column_reader.h"
#include "operators/formats/parquet/damage.h"
#include "operators/formats/parquet/hybrid_decoder.h"
#include "operators/formats/parquet/page_reader.h"
#include "operators/formats/parquet/plain_decoder.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

/// Work on a dictionary's entries saves time only if each is used this often.
constexpr std::uint64_t kLeastUsesOfNumber = 8;
constexpr std::uint64_t kLeastUsesOfString = 2;

/// Which rows of a page are not NULL. Only those have a value in the page.
class Presence {
 public:
  Presence() = default;
  explicit Presence(Buffer bitmap) : bitmap_(std::move(bitmap)) {}

  [[nodiscard]] bool has_nulls() const { return static_cast<bool>(bitmap_); }

  /// Where the values of `rows` are. Writes the validity of each row.
  Positions locate(const Positions& rows, Buffer& validity, Scratch<std::uint32_t>& scratch) {
    const auto* words = bitmap_.data<std::uint64_t>();
    if (rows.is_range()) {
      validity = Buffer::of<std::uint64_t>(bitmap_words(rows.count));
      auto* out = validity.data<std::uint64_t>();
      const std::uint64_t* from = words + rows.base / 64;
      const std::size_t shift = rows.base % 64;
      for (std::size_t i = 0; i < bitmap_words(rows.count); ++i) {
        out[i] = from[i] >> shift | from[i + 1] << 1 << (63 - shift);
      }
      return {.base = values_before(rows.base), .count = count_set_bits(out, rows.count)};
    }
    std::uint32_t* offsets = scratch.get(rows.count);
    std::size_t count = 0;
    validity = make_bitmap_from(rows.count, [&](std::size_t i) {
      const bool is_present = test_bit(words, rows[i]);
      offsets[count] = values_before(rows[i]);
      count += is_present;
      return is_present;
    });
    return {.offsets = offsets, .count = count};
  }

 private:
  std::uint32_t values_before(std::uint32_t row) {
    const auto* words = bitmap_.data<std::uint64_t>();
    for (; word_ < row / 64; ++word_) values_before_word_ += std::popcount(words[word_]);
    return values_before_word_ + std::popcount(words[word_] & ((1ULL << row % 64) - 1));
  }

  Buffer bitmap_;
  std::size_t word_ = 0;
  std::uint32_t values_before_word_ = 0;
};

/// Gives each valid row the next of `values`, and the others `filler`. It reads one value too many.
template <typename T>
void spread(const T* values, const std::uint64_t* validity, std::size_t rows, T filler, T* out) {
  for (std::size_t row = 0; row < rows; ++row) {
    const bool is_valid = test_bit(validity, row);
    out[row] = filler ^ ((*values ^ filler) & -static_cast<T>(is_valid));
    values += is_valid;
  }
}

Column spread(const Column& values, Buffer validity, std::size_t rows) {
  FlatParts parts = values.parts();
  parts.values = Buffer::allocate(rows * width_of(values.storage()));
  parts.validity = std::move(validity);
  visit_width(values.storage(), [&]<typename T>() {
    spread(values.values<T>(), parts.validity.data<std::uint64_t>(), rows, T{}, parts.values.data<T>());
  });
  return Column::flat(values.type(), rows, std::move(parts));
}

Column concatenate(std::span<const Column> pieces, std::size_t rows) {
  if (pieces.size() == 1) return pieces[0];
  ColumnBuilder builder(pieces[0].type(), rows);
  for (const Column& piece : pieces) builder.append(piece);
  return builder.build();
}

class FlatReader final : public ColumnReader {
 public:
  FlatReader(const InputFile& file, const ChunkMetadata& chunk, std::uint64_t rows, ValueLayout layout,
             ValueAdapter adapt)
      : pages_(file, chunk, rows, layout.is_optional),
        rows_(rows),
        layout_(std::move(layout)),
        adapt_(std::move(adapt)) {}

  Column read(std::uint64_t first_row, RowIds rows) override {
    const std::size_t total = rows.size();
    while (!rows.empty()) {
      if (first_row + rows.front() >= page_end_) load_page(first_row + rows.front());
      const Positions some = positions_in_page(first_row, rows);
      if (form_ == Form::kCodes) {
        if (!codes_) codes_ = Buffer::of<RowId>(rows.size());
        read_codes(some, codes_.data<RowId>() + code_count_);
        code_count_ += some.count;
      } else {
        finish_codes();
        pieces_.push_back(adapt_(read_values(some)));
      }
      rows = rows.subspan(some.count);
    }
    finish_codes();
    Column result = concatenate(pieces_, total);
    pieces_.clear();
    return result;
  }

 private:
  enum class Form { kCodes, kBits, kPlain };

  void load_page(std::uint64_t row) {
    hybrid_ = {};  // The old page goes first, so that the new one can have its place in the cache.
    plain_ = {};
    ParquetPage page = pages_.page_of(row);
    page_begin_ = page.first_row;
    page_end_ = page.end_row();
    if (layout_.is_optional) {
      presence_ = Presence(HybridDecoder(page.definition_levels, 1).read_bitmap(page.header.values));
    }
    open_values(page.header.encoding, page.values);
  }

  void open_values(PageEncoding encoding, const Buffer& values) {
    // A page of nothing but NULLs may lack even the bytes that lead its values.
    const auto after = [&](std::size_t bytes) {
      bytes = std::min(bytes, values.size());
      return values.slice(bytes, values.size() - bytes);
    };
    const bool is_boolean = layout_.physical == PhysicalType::kBoolean;
    form_ = is_dictionary(encoding) ? Form::kCodes : is_boolean ? Form::kBits : Form::kPlain;
    if (form_ == Form::kCodes && !is_boolean) {
      code_width_ = values.size() > 0 ? *values.data<std::uint8_t>() : 0;
      hybrid_ = HybridDecoder(after(1), code_width_);
      if (!dictionary_) load_dictionary();
    } else if (is_boolean && encoding == PageEncoding::kRle) {
      hybrid_ = HybridDecoder(after(sizeof(std::uint32_t)), 1);
    } else if (is_boolean && encoding == PageEncoding::kPlain) {
      hybrid_ = HybridDecoder::of_bare_bits(values);
    } else if (encoding == PageEncoding::kPlain) {
      plain_ = PlainDecoder(values);
    } else {
      throw Damage("a page has an encoding that the footer does not list");
    }
  }

  void load_dictionary() {
    const ParquetPage page = pages_.dictionary_page();
    if (page.header.encoding != PageEncoding::kPlain &&
        page.header.encoding != PageEncoding::kPlainDictionary) {
      throw Damage("its dictionary has an unknown encoding");
    }
    entries_ = page.header.values;
    dictionary_ =
        adapt_(PlainDecoder(page.values).read(layout_, {.count = entries_})).flatten_keeping_width();
  }

  /// Those of the rows that lie in the current page, which the first does.
  [[nodiscard]] Positions positions_in_page(std::uint64_t first_row, RowIds rows) const {
    if (first_row + rows.back() >= page_end_) {
      rows = {rows.begin(), std::ranges::lower_bound(rows, page_end_ - first_row)};
    }
    const auto base = static_cast<std::uint32_t>(first_row - page_begin_);
    const bool is_range = rows.back() - rows.front() == rows.size() - 1;
    return is_range ? Positions{base + rows.front(), nullptr, rows.size()}
                    : Positions{base, rows.data(), rows.size()};
  }

  void read_codes(const Positions& rows, RowId* out) {
    if (!presence_.has_nulls()) return read_checked_codes(rows, out);
    Buffer validity;
    const Positions present = presence_.locate(rows, validity, offsets_);
    if (present.count == rows.count) return read_checked_codes(present, out);
    RowId* codes = present_codes_.get(present.count + 1);
    read_checked_codes(present, codes);
    if (dictionary_.size() == entries_) append_null_entry();
    spread<RowId>(codes, validity.data<std::uint64_t>(), rows.count, entries_, out);
  }

  void read_checked_codes(const Positions& positions, RowId* out) {
    hybrid_.read(positions, out);
    const bool may_exceed = positions.count > 0 && (1ULL << code_width_) > entries_;
    if (may_exceed && largest_of(out, positions.count) >= entries_) {
      throw Damage("a page refers to an entry that its dictionary lacks");
    }
  }

  void append_null_entry() {
    ColumnBuilder builder(dictionary_.type(), entries_ + 1);
    builder.append(dictionary_);
    builder.append_null();
    dictionary_ = builder.build();
  }

  void finish_codes() {
    if (!codes_) return;
    const bool is_string = dictionary_.storage() == Storage::kString;
    const bool pays = entries_ * (is_string ? kLeastUsesOfString : kLeastUsesOfNumber) <= rows_;
    pieces_.push_back(pays ? Column::dictionary(dictionary_, std::move(codes_), code_count_)
                           : take(dictionary_, RowIds(codes_.data<RowId>(), code_count_)));
    codes_ = {};
    code_count_ = 0;
  }

  Column read_values(const Positions& rows) {
    if (!presence_.has_nulls()) return read_present_values(rows);
    Buffer validity;
    const Column values = read_present_values(presence_.locate(rows, validity, offsets_));
    return values.size() == rows.count ? values : spread(values, std::move(validity), rows.count);
  }

  Column read_present_values(const Positions& positions) {
    if (form_ == Form::kPlain) return plain_.read(layout_, positions);
    Buffer bits = Buffer::of<std::uint32_t>(positions.count);
    hybrid_.read(positions, bits.data<std::uint32_t>());
    return to_column(layout_, std::move(bits), positions.count, {});
  }

  PageReader pages_;
  std::uint64_t rows_;
  ValueLayout layout_;
  ValueAdapter adapt_;
  /// The file's entries, and once a row has needed it, NULL.
  Column dictionary_;
  std::uint32_t entries_ = 0;

  // The current page.
  std::uint64_t page_begin_ = 0;
  std::uint64_t page_end_ = 0;
  Presence presence_;
  Form form_ = Form::kPlain;
  std::uint32_t code_width_ = 0;
  HybridDecoder hybrid_;
  PlainDecoder plain_;

  // What the current call has read: finished pieces, then the codes of one or more pages.
  std::vector<Column> pieces_;
  Buffer codes_;
  std::size_t code_count_ = 0;

  Scratch<std::uint32_t> offsets_;
  Scratch<RowId> present_codes_;
};

}  // namespace

bool is_flat_readable(const ChunkMetadata& chunk, const ValueLayout& layout) {
  using enum PageEncoding;
  constexpr std::uint64_t kKnown = encoding_set(kPlain, kPlainDictionary, kRle, kBitPacked, kRleDictionary);
  // Many writers list BIT_PACKED for the levels that a column does not have; only very old ones use it.
  const bool has_old_levels =
      layout.is_optional && (chunk.encodings & encoding_set(kRle, kBitPacked)) == encoding_set(kBitPacked);
  return PageReader::can_inflate(chunk.codec) && (chunk.encodings & ~kKnown) == 0 && !has_old_levels;
}

std::unique_ptr<ColumnReader> make_flat_reader(const InputFile& file, const ChunkMetadata& chunk,
                                               std::uint64_t rows, const ValueLayout& layout,
                                               ValueAdapter adapt) {
  return std::make_unique<FlatReader>(file, chunk, rows, layout, std::move(adapt));
}

}  // namespace jaldi
