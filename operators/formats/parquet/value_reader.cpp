#include "operators/formats/parquet/value_reader.h"

#include <algorithm>

#include "operators/formats/parquet/damage.h"
#include "operators/formats/parquet/page_expansion.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

/// Work on a dictionary's entries saves time only if each is used this often.
constexpr std::uint64_t kLeastUsesOfNumber = 8;
constexpr std::uint64_t kLeastUsesOfString = 2;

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

Column with_null_entry(const Column& dictionary) {
  ColumnBuilder builder(dictionary.type(), dictionary.size() + 1);
  builder.append(dictionary);
  builder.append_null();
  return builder.build();
}

}  // namespace

void ValueReader::close_page() {
  hybrid_ = {};
  plain_ = {};
}

void ValueReader::open_page(const ParquetPage& page) {
  // A page of nothing but NULLs may lack even the bytes that lead its values.
  const auto after = [&](std::size_t bytes) {
    bytes = std::min(bytes, page.values.size());
    return page.values.slice(bytes, page.values.size() - bytes);
  };
  const PageEncoding encoding = page.header.encoding;
  const bool is_boolean = layout_.physical == PhysicalType::kBoolean;
  form_ = is_boolean ? Form::kBits : is_dictionary(encoding) ? Form::kCodes : Form::kPlain;
  if (form_ == Form::kCodes) {
    code_width_ = page.values.size() > 0 ? *page.values.data<std::uint8_t>() : 0;
    hybrid_ = HybridDecoder(after(1), code_width_);
    if (!dictionary_) load_dictionary();
  } else if (is_boolean && encoding == PageEncoding::kRle) {
    hybrid_ = HybridDecoder(after(sizeof(std::uint32_t)), 1);
  } else if (is_boolean && encoding == PageEncoding::kPlain) {
    hybrid_ = HybridDecoder::of_bare_bits(page.values, 1);
  } else if (encoding == PageEncoding::kPlain) {
    plain_ = PlainDecoder(page.values);
  } else {
    plain_ = expand_page(encoding, layout_, page.values, page.header.values);
  }
}

void ValueReader::load_dictionary() {
  const ParquetPage page = pages_.dictionary_page();
  if (page.header.encoding != PageEncoding::kPlain && page.header.encoding != PageEncoding::kPlainDictionary)
    throw Damage("its dictionary has an unknown encoding");
  entries_ = page.header.values;
  dictionary_ = adapt_(PlainDecoder(page.values).read(layout_, {.count = entries_})).flatten_keeping_width();
}

void ValueReader::append(const Positions& present, const Buffer& validity, std::size_t rows,
                         std::size_t more_rows) {
  if (form_ == Form::kCodes) {
    codes_.grow((code_count_ + rows + more_rows) * sizeof(RowId), code_count_ * sizeof(RowId));
    append_codes(present, validity, rows, codes_.data<RowId>() + code_count_);
    code_count_ += rows;
    return;
  }
  finish_codes();
  const Column values = read_values(present);
  pieces_.push_back(adapt_(present.count == rows ? values : spread(values, validity, rows)));
}

void ValueReader::append_codes(const Positions& present, const Buffer& validity, std::size_t rows,
                               RowId* out) {
  if (present.count == rows) return read_checked_codes(present, out);
  RowId* codes = present_codes_.get(present.count + 1);
  read_checked_codes(present, codes);
  if (dictionary_.size() == entries_) dictionary_ = with_null_entry(dictionary_);
  spread<RowId>(codes, validity.data<std::uint64_t>(), rows, entries_, out);
}

void ValueReader::read_checked_codes(const Positions& positions, RowId* out) {
  hybrid_.read(positions, out);
  const bool may_exceed = positions.count > 0 && (1ULL << code_width_) > entries_;
  if (may_exceed && largest_of(out, positions.count) >= entries_)
    throw Damage("a page refers to an entry that its dictionary lacks");
}

Column ValueReader::read_values(const Positions& positions) {
  if (form_ == Form::kPlain) return plain_.read(layout_, positions);
  Buffer bits = Buffer::of<std::uint32_t>(positions.count);
  hybrid_.read(positions, bits.data<std::uint32_t>());
  return to_column(layout_, std::move(bits), positions.count, {});
}

void ValueReader::finish_codes() {
  if (!codes_) return;
  const bool is_string = dictionary_.storage() == Storage::kString;
  const bool pays = entries_ * (is_string ? kLeastUsesOfString : kLeastUsesOfNumber) <= pages_.slots();
  pieces_.push_back(pays ? Column::dictionary(dictionary_, std::move(codes_), code_count_)
                         : take(dictionary_, RowIds(codes_.data<RowId>(), code_count_)));
  codes_ = {};
  code_count_ = 0;
}

Column ValueReader::finish() {
  finish_codes();
  if (pieces_.empty()) return adapt_(column_of(layout_.type, {}));
  Column result = pieces_[0];
  if (pieces_.size() > 1) {
    std::size_t rows = 0;
    for (const Column& piece : pieces_) rows += piece.size();
    ColumnBuilder builder(result.type(), rows);
    for (const Column& piece : pieces_) builder.append(piece);
    result = builder.build();
  }
  pieces_.clear();
  return result;
}

}  // namespace jaldi
