#pragma once

#include "operators/formats/parquet/metadata.h"

namespace jaldi {

/// What a chunk's column index and offset index say of its pages. Throws Damage.
class PageIndex {
 public:
  struct Page {
    std::uint64_t first_row = 0;
    std::uint64_t end_row = 0;
    /// It borrows from the index.
    ChunkStatistics statistics;
  };

  /// For a column that does not repeat. It has no pages if the chunk has no index.
  PageIndex(const InputFile& file, const ChunkMetadata& chunk, std::uint64_t rows);

  [[nodiscard]] const std::vector<Page>& pages() const { return pages_; }

 private:
  void read_rows(std::string_view offset_index, std::uint64_t rows);
  void read_statistics();

  std::vector<char> column_index_;
  std::vector<Page> pages_;
};

}  // namespace jaldi
