#include "operators/formats/parquet/value_reader.h"

#include <algorithm>

#include "operators/formats/column_parts.h"
#include "operators/formats/damage.h"
#include "operators/formats/parquet/page_expansion.h"
#include "operators/formats/presence.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {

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
    page_slot_ = page.first_slot;
    if (!stored_dictionary_) load_dictionary();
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
  stored_dictionary_.emplace(page.values).index(layout_, entries_);
  first_slot_ = page_slot_;
}

/// Goes by the share of the rows so far that have been read.
bool ValueReader::keeps_codes(const Positions& present, std::size_t rows) {
  if (dictionary_) return true;
  // A few rows say little by being close together.
  constexpr std::uint64_t kFewRows = 16, kUsualWindow = 1024;
  rows_read_ += rows;
  const std::uint64_t slots = pages_.slots() - first_slot_;
  const std::uint64_t passed =
      page_slot_ - first_slot_ + (present.count > 0 ? present[present.count - 1] + 1 : 0);
  std::uint64_t expected =
      UInt128{rows_read_} * slots /
      std::max({passed, rows_read_, rows_read_ < kFewRows ? std::min(slots, kUsualWindow) : 0});
  if (layout_.physical == PhysicalType::kInt96) expected *= 4;  // These are slow to convert.
  if (!dictionary_pays(layout_.type, entries_, expected)) return false;
  dictionary_ = adapt_(stored_dictionary_->read(layout_, {.count = entries_})).flatten_keeping_width();
  return true;
}

void ValueReader::append(const Positions& present, const Buffer& validity, std::size_t rows,
                         std::size_t more_rows) {
  if (form_ == Form::kCodes && keeps_codes(present, rows)) {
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
  if (dictionary_.size() == entries_) dictionary_ = with_null_appended(dictionary_);
  spread_codes(codes, validity, rows, entries_, out);
}

void ValueReader::read_checked_codes(const Positions& positions, RowId* out) {
  hybrid_.read(positions, out);
  const bool may_exceed = positions.count > 0 && (1ULL << code_width_) > entries_;
  if (may_exceed && largest_of(out, positions.count) >= entries_)
    throw Damage("a page refers to an entry that its dictionary lacks");
}

Column ValueReader::read_values(const Positions& positions) {
  if (form_ == Form::kPlain) return plain_.read(layout_, positions);
  if (form_ == Form::kCodes) {
    RowId* codes = present_codes_.get(positions.count);
    read_checked_codes(positions, codes);
    return stored_dictionary_->read_any(layout_, {codes, positions.count});
  }
  Buffer bits = Buffer::of<std::uint32_t>(positions.count);
  hybrid_.read(positions, bits.data<std::uint32_t>());
  return to_column(layout_, std::move(bits), positions.count, {});
}

void ValueReader::finish_codes() {
  if (!codes_) return;
  pieces_.push_back(Column::dictionary(dictionary_, std::move(codes_), code_count_));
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
