#pragma once

#include <array>
#include <bit>
#include <optional>

#include "operators/aggregate/kernels.h"

namespace jaldi {

/// Keeps a State for each group, which is a struct of doubles with a merge(other).
template <typename State>
class DoubleStates : public Accumulator {
 public:
  [[nodiscard]] Type state_type() const final {
    Schema fields;
    while (fields.size() < kFields)
      fields.push_back({"part" + std::to_string(fields.size()), TypeKind::kDouble});
    return Type::structure(std::move(fields));
  }

  void merge(const GroupedRows& rows, const Column& states) final {
    make_room(rows);
    const Reader reader(states.base());
    for (std::size_t row = 0; row < rows.rows; ++row)
      states_[rows.groups[row]].merge(reader.at(states.base_row(row)));
  }

  Column states(GroupRange range) final {
    std::array<Column, kFields> fields;
    for (std::size_t i = 0; i < kFields; ++i) {
      fields[i] = tabulate_column<double>(TypeKind::kDouble, range.count, {}, [&](std::size_t row) {
        return std::bit_cast<Fields>(states_[range.first + row])[i];
      });
    }
    return struct_of(state_type(), fields);
  }

  [[nodiscard]] std::size_t allocated_bytes() const final { return bytes_of(states_); }

  /// An AggregateFunction's finish.
  template <std::optional<double> (*kResult)(const State&)>
  static Column finish(std::span<const Column> states, const Type& type) {
    const std::size_t rows = states[0].size();
    const Reader reader(states[0]);
    const Buffer values = Buffer::of<double>(rows);
    Buffer validity = validity_from(rows, [&](std::size_t row) {
      const std::optional<double> result = kResult(reader.at(row));
      values.data<double>()[row] = result.value_or(0);
      return result.has_value();
    });
    return Column::flat(type, rows, {.values = values, .validity = std::move(validity)});
  }

 protected:
  State* make_room(const GroupedRows& rows) {
    states_.resize(rows.group_count);
    return states_.data();
  }

 private:
  static constexpr std::size_t kFields = sizeof(State) / sizeof(double);
  using Fields = std::array<double, kFields>;

  struct Reader {
    explicit Reader(const Column& flat) {
      for (std::size_t i = 0; i < kFields; ++i) columns[i] = flat.child(i).values<double>();
    }
    [[nodiscard]] State at(std::size_t row) const {
      return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
        return State{columns[kIndex][row]...};
      }(std::make_index_sequence<kFields>());
    }

    std::array<const double*, kFields> columns;
  };

  std::vector<State> states_;
};

}  // namespace jaldi
