#include "operators/formats/parquet/page_index.h"

#include "operators/formats/parquet/thrift_reader.h"

namespace jaldi {
namespace {

std::vector<char> read_index(const InputFile& file, FileRange range) {
  if (range.offset + range.size > file.size()) throw Damage("its page index lies past the end of the file");
  std::vector<char> bytes(range.size);
  file.read_at(range.offset, bytes.size(), bytes.data());
  return bytes;
}

}  // namespace

PageIndex::PageIndex(const InputFile& file, const ChunkMetadata& chunk, std::uint64_t rows) {
  if (chunk.column_index.size == 0 || chunk.offset_index.size == 0 || chunk.is_encrypted) return;
  const std::vector<char> offset_index = read_index(file, chunk.offset_index);
  read_rows({offset_index.data(), offset_index.size()}, rows);
  column_index_ = read_index(file, chunk.column_index);
  read_statistics();
}

void PageIndex::read_rows(std::string_view offset_index, std::uint64_t rows) {
  ThriftReader reader(offset_index);
  const auto read_location = [&] {
    Page page{.end_row = rows};
    reader.read_struct([&](int field) {
      if (field == 3) page.first_row = reader.read_size();
    });
    if (page.first_row > rows || (!pages_.empty() && page.first_row < pages_.back().first_row))
      throw Damage("its page index has rows out of order");
    if (!pages_.empty()) pages_.back().end_row = page.first_row;
    pages_.push_back(page);
  };
  reader.read_struct([&](int field) {
    if (field == 1) reader.read_list(read_location);
  });
}

void PageIndex::read_statistics() {
  ThriftReader reader({column_index_.data(), column_index_.size()});
  const auto for_each_page = [&](auto read) {
    std::size_t page = 0;
    reader.read_list([&] {
      if (page == pages_.size()) throw Damage("its page index has two counts of its pages");
      read(pages_[page++]);
    });
  };
  // Some writers mark pages whose statistics they lack as holding only NULLs, so only the counts say so here.
  std::vector<bool> has_bounds;
  const auto read_bound = [&](const Page& page) {
    const std::size_t index = &page - pages_.data();
    const std::string_view bound = reader.read_binary();
    return index < has_bounds.size() && has_bounds[index] ? std::optional(bound) : std::nullopt;
  };
  const auto read_null_count = [&](Page& page) {
    if (const std::int64_t nulls = reader.read_integer(); nulls >= 0) page.statistics.null_count = nulls;
  };
  reader.read_struct([&](int field) {
    if (field == 1) for_each_page([&](const Page&) { has_bounds.push_back(!reader.read_bool_element()); });
    if (field == 2) for_each_page([&](Page& page) { page.statistics.bounds.min = read_bound(page); });
    if (field == 3) for_each_page([&](Page& page) { page.statistics.bounds.max = read_bound(page); });
    if (field == 5) for_each_page(read_null_count);
  });
}

}  // namespace jaldi
