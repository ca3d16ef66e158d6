#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/columns/column.h"

namespace jaldi {

/// Groups are numbered from 0 without gaps, and each has at least one row.
using GroupId = std::uint32_t;

/// The rows of a batch that belong to one group.
struct GroupRows {
  GroupId group = 0;
  /// Ascending. Null if they are all the rows of the batch.
  const RowId* rows = nullptr;
  std::size_t count = 0;
};

/// Says which group each row of a batch belongs to.
struct GroupedRows {
  std::size_t rows = 0;
  const GroupId* groups = nullptr;
  /// How many groups there are, with those that this batch is the first to name.
  std::size_t group_count = 0;
  /// The same by group, or empty if there are many. It lets a kernel keep a state in registers.
  std::span<const GroupRows> by_group;
};

struct GroupRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Keeps one mergeable state for each group. Not thread-safe.
class Accumulator {
 public:
  virtual ~Accumulator() = default;
  [[nodiscard]] virtual Type state_type() const = 0;
  /// Columns come in any encoding and width, here and in merge().
  virtual void add(const GroupedRows& rows, std::span<const Column> arguments) = 0;
  /// Takes in what states() of an accumulator of the same kind gave.
  virtual void merge(const GroupedRows& rows, const Column& states) = 0;
  /// A flat column. Nothing may be added or merged afterwards.
  virtual Column states(GroupRange range) = 0;
  [[nodiscard]] virtual std::size_t allocated_bytes() const = 0;
};

using MakeAccumulator = std::unique_ptr<Accumulator> (*)(std::span<const Type> argument_types);

/// Equal ones make the same kind of accumulator.
class AccumulatorFactory {
 public:
  using Make = std::function<std::unique_ptr<Accumulator>(std::span<const Type> argument_types)>;

  AccumulatorFactory(MakeAccumulator make)  // NOLINT(google-explicit-constructor)
      : AccumulatorFactory(reinterpret_cast<const void*>(make), make) {}
  AccumulatorFactory(const void* kind, Make make) : kind_(kind), make_(std::move(make)) {}

  std::unique_ptr<Accumulator> operator()(std::span<const Type> types) const { return make_(types); }
  bool operator==(const AccumulatorFactory& other) const { return kind_ == other.kind_; }

 private:
  const void* kind_;
  Make make_;
};

}  // namespace jaldi
