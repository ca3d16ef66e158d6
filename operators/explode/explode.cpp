#include <algorithm>
#include <numeric>
#include <utility>

#include "operators/expression/evaluator.h"
#include "operators/expression/expr_proto.h"
#include "operators/pipeline/simple_stage.h"
#include "operators/pipeline/stages.h"
#include "runtime/columns/padding.h"

namespace jaldi {
namespace {

struct ExplodeSpec {
  Expr value;
  bool has_position = false;
  bool is_outer = false;
  std::size_t batch_rows = 0;
};

/// Consecutive elements of one row's list; or no elements, for an outer row.
struct Stretch {
  RowId row;
  RowId position;
  ListRange elements;
};

class ExplodeOperator final : public Operator {
 public:
  explicit ExplodeOperator(const ExplodeSpec& spec) : spec_(spec), evaluator_({&spec_.value, 1}) {}

  Demand push(const Batch& input, Emitter& out) override {
    if (!lists_) lists_ = evaluator_.evaluate(input).front();
    if (const std::size_t rows = take_stretches(input.rows); rows > 0) out.emit(assemble(input, rows));
    if (row_ < input.rows) return Demand::kAgain;
    lists_ = {};
    row_ = 0;
    return Demand::kMore;
  }

 private:
  [[nodiscard]] bool is_counting() const { return lists_.type().kind() == TypeKind::kInt; }

  /// Moves on by up to a batch of output, and returns its number of rows.
  std::size_t take_stretches(std::size_t input_rows) {
    if (!is_counting()) {
      const ColumnView<ListRange> lists(lists_);
      return take_stretches(input_rows,
                            [&](RowId row) { return lists.is_valid(row) ? lists[row] : ListRange{}; });
    }
    const ColumnView<std::int32_t> counts(lists_);
    return take_stretches(input_rows, [&](RowId row) {
      return ListRange{0, static_cast<RowId>(counts.is_valid(row) ? std::max(counts[row], 0) : 0)};
    });
  }

  template <typename ListAt>
  std::size_t take_stretches(std::size_t input_rows, ListAt list_at) {
    stretches_.clear();
    std::size_t rows = 0;
    while (row_ < input_rows && rows < spec_.batch_rows) {
      const ListRange list = list_at(row_);
      const auto size =
          static_cast<RowId>(std::min<std::size_t>(list.size - position_, spec_.batch_rows - rows));
      if (size > 0 || spec_.is_outer) {
        stretches_.push_back({row_, position_, {list.offset + position_, size}});
        rows += std::max<RowId>(size, 1);
      }
      position_ += size;
      if (position_ < list.size) break;
      position_ = 0;
      ++row_;
    }
    return rows;
  }

  [[nodiscard]] Batch assemble(const Batch& input, std::size_t rows) const {
    Batch batch{.rows = rows};
    const Buffer parents = parent_rows(rows);
    for (const Column& column : input.columns)
      batch.columns.push_back(Column::dictionary(column, parents, rows));
    if (spec_.has_position) batch.columns.push_back(positions(rows));
    if (is_counting()) return batch;
    const Column& elements = lists_.base().child(0);
    const bool is_map = lists_.type().kind() == TypeKind::kMap;
    for (const Column& part : is_map ? std::span(elements.parts().children) : std::span(&elements, 1)) {
      batch.columns.push_back(is_contiguous() ? slice(part, stretches_.front().elements.offset, rows)
                                              : take_padded(part, element_rows()));
    }
    return batch;
  }

  [[nodiscard]] Buffer parent_rows(std::size_t rows) const {
    // Most lists fit one store of this many, which the padding allows, and then their length costs no branch.
    constexpr std::size_t kAtOnce = Buffer::kPadding / sizeof(RowId);
    Buffer parents = Buffer::of<RowId>(rows);
    RowId* next = parents.data<RowId>();
    for (const Stretch& stretch : stretches_) {
      RowId* const end = next + std::max<RowId>(stretch.elements.size, 1);
      for (const RowId row = stretch.row; next < end; next += kAtOnce) std::fill_n(next, kAtOnce, row);
      next = end;
    }
    return parents;
  }

  [[nodiscard]] Column positions(std::size_t rows) const {
    FlatParts parts{.values = Buffer::zeroed(rows * sizeof(std::int32_t))};
    if (spec_.is_outer) parts.validity = make_bitmap(rows, true);
    std::size_t row = 0;
    for (const Stretch& stretch : stretches_) {
      std::int32_t* first = parts.values.data<std::int32_t>() + row;
      std::iota(first, first + stretch.elements.size, stretch.position);
      if (stretch.elements.size == 0) clear_bit(parts.validity.data<std::uint64_t>(), row++);
      row += stretch.elements.size;
    }
    return Column::flat(TypeKind::kInt, rows, std::move(parts));
  }

  [[nodiscard]] bool is_contiguous() const {
    RowId next = stretches_.front().elements.offset;
    return std::ranges::all_of(stretches_, [&](const Stretch& stretch) {
      const ListRange range = stretch.elements;
      return range.size > 0 && std::exchange(next, range.offset + range.size) == range.offset;
    });
  }

  [[nodiscard]] std::vector<RowId> element_rows() const {
    std::vector<RowId> rows;
    for (const Stretch& stretch : stretches_) {
      if (stretch.elements.size == 0) rows.push_back(kPaddingRow);
      for (RowId i = 0; i < stretch.elements.size; ++i) rows.push_back(stretch.elements.offset + i);
    }
    return rows;
  }

  const ExplodeSpec& spec_;
  Evaluator evaluator_;
  /// Of the batch in hand, with the place in it that comes next.
  Column lists_;
  RowId row_ = 0;
  RowId position_ = 0;
  std::vector<Stretch> stretches_;
};

Schema element_columns(const proto::Explode& step, const Type& type) {
  if (type.kind() == TypeKind::kInt && !step.position().empty() && step.column().empty()) return {};
  if (type.kind() != TypeKind::kArray && type.kind() != TypeKind::kMap) {
    throw Error(ErrorCode::kType, "explode needs an ARRAY or a MAP, not " + type.to_string());
  }
  const std::string& name = step.value().name();
  const bool is_map = type.kind() == TypeKind::kMap;
  Schema columns = is_map ? type.element().fields() : Schema{{name.empty() ? "col" : name, type.element()}};
  if (step.column().empty() && (name.empty() || !is_map)) return columns;
  if (step.column_size() != std::ssize(columns)) {
    throw Error(ErrorCode::kInvalid, is_map ? "exploding a MAP takes two names in 'column'"
                                            : "exploding an ARRAY takes one name in 'column'");
  }
  for (int index = 0; index < step.column_size(); ++index) columns[index].name = step.column(index);
  return columns;
}

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Explode& step, const StageContext& context) {
  const ExplodeSpec spec{from_proto(step.value(), context.input, context.host.functions),
                         !step.position().empty(), step.outer(), context.vertex.resources.batch_rows()};
  Schema schema = context.input;
  if (spec.has_position) schema.push_back({step.position(), TypeKind::kInt});
  for (Field& column : element_columns(step, spec.value.type())) schema.push_back(std::move(column));
  return make_streaming_stage(std::move(schema), [spec] { return std::make_unique<ExplodeOperator>(spec); });
}

}  // namespace jaldi
