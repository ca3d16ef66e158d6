#include "operators/aggregate/functions/one_argument.h"

#include "runtime/columns/padding.h"

namespace jaldi {
namespace {

class OneArgument final : public Accumulator {
 public:
  OneArgument(std::size_t index, std::unique_ptr<Accumulator> inner)
      : index_(index), inner_(std::move(inner)) {}

  [[nodiscard]] Type state_type() const override { return inner_->state_type(); }

  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    Column values = arguments[index_];
    if (const Column& other = arguments[index_ == 0 ? 1 : 0]; other.may_have_nulls()) {
      std::vector<RowId> sources(rows.rows);
      for (RowId row = 0; row < rows.rows; ++row) sources[row] = other.is_null(row) ? kPaddingRow : row;
      values = take_padded(values, sources);
    }
    inner_->add(rows, {&values, 1});
  }

  void merge(const GroupedRows& rows, const Column& states) override { inner_->merge(rows, states); }
  Column states(GroupRange range) override { return inner_->states(range); }
  [[nodiscard]] std::size_t allocated_bytes() const override { return inner_->allocated_bytes(); }

 private:
  std::size_t index_;
  std::unique_ptr<Accumulator> inner_;
};

}  // namespace

std::unique_ptr<Accumulator> on_one_argument(std::size_t index, std::unique_ptr<Accumulator> inner) {
  return std::make_unique<OneArgument>(index, std::move(inner));
}

}  // namespace jaldi
