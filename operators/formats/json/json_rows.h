#pragma once

#include "operators/formats/json/json_columns.h"
#include "operators/formats/json/member_finder.h"

namespace jaldi {

/// Where the wanted columns lie in each JSON object of a block.
class JsonRows {
 public:
  /// Objects spell out their keys, so a block of the usual size would hold few rows.
  static constexpr std::size_t kBlockBytes = 2 * TextBlocks::kUsualBytes;

  JsonRows(const Schema& schema, std::span<const std::size_t> wanted, const JsonRules& rules,
           const TextBlocks& blocks)
      : schema_(schema),
        wanted_(wanted.begin(), wanted.end()),
        rules_(rules),
        blocks_(blocks),
        finder_(schema, wanted, rules, blocks) {}

  [[nodiscard]] std::size_t size() const { return rows_; }
  void clear() {
    slots_.clear();
    rows_ = 0;
  }

  /// Skips the object at `at` as the scanner would, and adds its row if it is JSON.
  const char* add_object(JsonScanner& scanner, const char* at) {
    const char* end = finder_.find(scanner, at, add_nulls());
    if (end == nullptr) slots_.resize(--rows_ * finder_.slots());
    return end;
  }

  /// Adds a row whose columns are the members of a checked array.
  void add_array(std::string_view array) {
    TextRange* slots = add_nulls();
    std::size_t column = 0;
    for_each_json_member(array, [&](std::string_view /*key*/, std::string_view value) {
      slots[slot_of(column++)] = {static_cast<std::uint32_t>(value.data() - blocks_.text().data()),
                                  static_cast<std::uint32_t>(value.size())};
    });
  }

  TextRange* add_nulls() {
    slots_.resize(++rows_ * finder_.slots());
    return &slots_[slots_.size() - finder_.slots()];
  }

  /// As SplitReader::read, for a window that starts at the row `first`.
  Column read(std::size_t column, std::size_t first, RowIds rows) {
    const std::size_t stride = finder_.slots();
    const TextRange* slots = &slots_[first * stride + slot_of(column)];
    TextRange* fields = fields_.get(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) fields[i] = slots[rows[i] * stride];
    return json_column(blocks_, {fields, rows.size()}, schema_[column], rules_);
  }

 private:
  [[nodiscard]] std::size_t slot_of(std::size_t column) const {
    return std::ranges::find(wanted_, column) - wanted_.begin();
  }

  const Schema& schema_;
  std::vector<std::size_t> wanted_;
  const JsonRules& rules_;
  const TextBlocks& blocks_;
  MemberFinder finder_;
  std::size_t rows_ = 0;
  /// Row after row.
  std::vector<TextRange> slots_;
  Scratch<TextRange> fields_;
};

}  // namespace jaldi
