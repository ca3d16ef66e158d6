#include <deque>

#include "operators/formats/column_parts.h"
#include "operators/formats/damage.h"
#include "operators/formats/parquet/leaf_reader.h"

namespace jaldi {
namespace {

void expect_agreement(bool agree) {
  if (!agree) throw Damage("its levels do not agree on its rows");
}

/// For each list that begins in `levels`, the number of elements before it; and last, the number of all.
Buffer find_list_starts(const StoredField& list, LeafLevels levels, std::size_t rows) {
  Buffer starts = Buffer::of<std::uint32_t>(rows + 1);
  auto* next = starts.data<std::uint32_t>();
  const std::uint8_t deepest = list.repetition, exists = list.exists, defined = list.defined;
  std::uint32_t elements = 0;
  for (std::size_t slot = 0; slot < levels.slots; ++slot) {
    const std::uint8_t repetition = levels.repetition[slot], definition = levels.definition[slot];
    *next = elements;
    next += (repetition <= deepest) & (definition >= exists);
    elements += (repetition <= deepest + 1) & (definition > defined);
  }
  *next = elements;
  return starts;
}

/// Reads each leaf, and rebuilds each list and struct from the levels of the first leaf under it.
class NestedReader final : public ColumnReader {
 public:
  NestedReader(const ChunkFinder& find_chunk, const StoredField& column, ValueAdapter adapt)
      : column_(column), adapt_(std::move(adapt)) {
    open_leaves(find_chunk, column);
  }

  Column read(std::uint64_t first_row, RowIds rows) override {
    std::vector<Column> values;
    for (LeafReader& leaf : leaves_) values.push_back(leaf.read(first_row, rows));
    return adapt_(assemble(column_, values, rows.size()));
  }

 private:
  void open_leaves(const ChunkFinder& find_chunk, const StoredField& field) {
    if (field.children.empty()) leaves_.emplace_back(find_chunk(field.leaf), field);
    for (const StoredField& child : field.children) open_leaves(find_chunk, child);
  }

  [[nodiscard]] Column assemble(const StoredField& field, std::span<const Column> values,
                                std::size_t rows) const {
    const std::size_t leaf = field.leaf - column_.leaf;
    if (field.children.empty()) {
      expect_agreement(values[leaf].size() == rows);
      return values[leaf];
    }
    const LeafLevels levels = leaves_[leaf].levels();
    expect_agreement(levels.count(field) == rows);
    if (field.type.kind() == TypeKind::kStruct) {
      std::vector<Column> fields;
      for (const StoredField& child : field.children) fields.push_back(assemble(child, values, rows));
      return make_struct_column(field.type, rows, levels.validity(field), std::move(fields));
    }
    const Buffer start_buffer = find_list_starts(field, levels, rows);
    const auto* starts = start_buffer.data<std::uint32_t>();
    Buffer ranges = Buffer::of<ListRange>(rows);
    auto* out = ranges.data<ListRange>();
    for (std::size_t row = 0; row < rows; ++row) out[row] = {starts[row], starts[row + 1] - starts[row]};
    return make_list_column(field.type, rows, std::move(ranges), levels.validity(field),
                            assemble(field.children[0], values, starts[rows]));
  }

  const StoredField& column_;
  ValueAdapter adapt_;
  std::deque<LeafReader> leaves_;
};

}  // namespace

std::unique_ptr<ColumnReader> make_nested_reader(const ChunkFinder& find_chunk, const StoredField& column,
                                                 ValueAdapter adapt) {
  return std::make_unique<NestedReader>(find_chunk, column, std::move(adapt));
}

}  // namespace jaldi
