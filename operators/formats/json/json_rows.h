#pragma once

#include "operators/formats/json/json_columns.h"
#include "operators/formats/json/member_finder.h"

namespace jaldi {

/// Where the wanted columns lie in each JSON object of a block.
class JsonRows {
 public:
  /// `index` is that of the current block.
  JsonRows(const Schema& schema, std::span<const std::size_t> wanted, const JsonRules& rules,
           const TextBlocks& blocks, const JsonIndex& index)
      : schema_(schema),
        wanted_(wanted.begin(), wanted.end()),
        rules_(rules),
        blocks_(blocks),
        index_(index),
        finder_(schema, wanted, rules, blocks) {}

  [[nodiscard]] std::size_t size() const { return rows_; }
  void clear() {
    std::fill_n(slots_.begin(), rows_ * finder_.slots(), TextRange());
    rows_ = 0;
  }

  /// Skips the object at `at` as the scanner would, and adds its row if it is JSON.
  const char* add_object(JsonScanner& scanner, const char* at) {
    const char* end = finder_.find(scanner, at, add_nulls());
    if (end == nullptr) std::fill_n(&slots_[--rows_ * finder_.slots()], finder_.slots(), TextRange());
    return end;
  }

  /// Adds a row whose columns are the members of a checked array.
  void add_array(std::string_view array) {
    TextRange* slots = add_nulls();
    std::size_t column = 0;
    for_each_json_member(index_, array, [&](std::string_view /*key*/, std::string_view value) {
      slots[slot_of(column++)] = {static_cast<std::uint32_t>(value.data() - blocks_.text().data()),
                                  static_cast<std::uint32_t>(value.size())};
    });
  }

  TextRange* add_nulls() {
    const std::size_t first = rows_++ * finder_.slots();
    if (first == slots_.size()) slots_.resize(2 * first + finder_.slots());
    return &slots_[first];
  }

  /// As SplitReader::read, for a window that starts at the row `first`.
  Column read(std::size_t column, std::size_t first, RowIds rows) {
    const std::size_t stride = finder_.slots();
    const TextRange* slots = &slots_[first * stride + slot_of(column)];
    TextRange* fields = fields_.get(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) fields[i] = slots[rows[i] * stride];
    return json_column(blocks_, index_, {fields, rows.size()}, schema_[column], rules_);
  }

 private:
  [[nodiscard]] std::size_t slot_of(std::size_t column) const {
    return std::ranges::find(wanted_, column) - wanted_.begin();
  }

  const Schema& schema_;
  std::vector<std::size_t> wanted_;
  const JsonRules& rules_;
  const TextBlocks& blocks_;
  const JsonIndex& index_;
  MemberFinder finder_;
  std::size_t rows_ = 0;
  /// Row after row, and then missing ones.
  std::vector<TextRange> slots_;
  Scratch<TextRange> fields_;
};

}  // namespace jaldi
