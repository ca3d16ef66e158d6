#pragma once

#include "operators/formats/parquet/column_reader.h"
#include "operators/formats/parquet/plain_decoder.h"

namespace jaldi {

/// Gathers some of the values of a chunk's pages, in any encoding, into columns. Throws Damage.
class ValueReader {
 public:
  /// `pages` gives the dictionary, and must outlive it.
  ValueReader(PageReader& pages, ValueLayout layout, ValueAdapter adapt)
      : pages_(pages), layout_(std::move(layout)), adapt_(std::move(adapt)) {}

  /// Lets go of the page, so that the next one can have its place in the cache.
  void close_page();
  void open_page(const ParquetPage& page);

  /// Adds `rows` rows: for each one that is set in `validity`, the next of the page's values at `present`,
  /// which come after all that were read before. `validity` is ignored if that is all of them. `more_rows`
  /// will follow before finish(), if that is known.
  void append(const Positions& present, const Buffer& validity, std::size_t rows, std::size_t more_rows = 0);
  /// What has been added since the last call.
  Column finish();

 private:
  enum class Form { kCodes, kBits, kPlain };

  void load_dictionary();
  bool keeps_codes(const Positions& present, std::size_t rows);
  void append_codes(const Positions& present, const Buffer& validity, std::size_t rows, RowId* out);
  void read_checked_codes(const Positions& positions, RowId* out);
  void finish_codes();
  Column read_values(const Positions& positions);

  PageReader& pages_;
  ValueLayout layout_;
  ValueAdapter adapt_;

  /// The entries as they are stored. Until keeps_codes() holds, only those that are read are converted.
  std::optional<PlainDecoder> stored_dictionary_;
  std::uint32_t entries_ = 0;
  /// All of them converted, and once a row has needed it, NULL.
  Column dictionary_;
  std::uint64_t first_slot_ = 0;
  std::uint64_t rows_read_ = 0;

  // The current page.
  std::uint64_t page_slot_ = 0;
  Form form_ = Form::kPlain;
  std::uint32_t code_width_ = 0;
  HybridDecoder hybrid_;
  PlainDecoder plain_;

  // What has been added: finished pieces, then the codes of one or more pages.
  std::vector<Column> pieces_;
  Buffer codes_;
  std::size_t code_count_ = 0;

  Scratch<RowId> present_codes_;
};

}  // namespace jaldi
