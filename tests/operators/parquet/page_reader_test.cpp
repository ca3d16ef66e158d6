#include "operators/formats/parquet/page_reader.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "runtime/io/memory_files.h"

namespace jaldi {
namespace {

TEST_CASE("the oldest Parquet levels are packed from the highest bit down") {
  using namespace std::string_literals;
  // A data page of 4 bytes and 8 slots, with BIT_PACKED levels. Those are the example in the format's text.
  const std::string header = "\x15\x00\x15\x08\x15\x08\x2C\x15\x10\x15\x00\x15\x08\x15\x08\x00\x00"s;
  const auto file = memory_file(header + "\x05\x39\x77v", "memory.parquet");
  ParquetPage page = PageReader({*file, {.size = file->size()}, 8}, {.definition = 7}).page_of(0);

  const Buffer levels = Buffer::of<std::uint32_t>(8);
  page.definition_levels.read({.count = 8}, levels.data<std::uint32_t>());
  CHECK(std::ranges::equal(std::span(levels.data<std::uint32_t>(), 8),
                           std::array{0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U}));
  CHECK(std::string_view(page.values.data<char>(), page.values.size()) == "v");
}

}  // namespace
}  // namespace jaldi
