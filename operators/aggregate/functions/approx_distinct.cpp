// approx_distinct: a HyperLogLog sketch, which counts few values exactly.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/functions/summaries.h"
#include "operators/aggregate/kernels.h"
#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

class Sketch {
 public:
  void add(std::uint64_t hash) {
    if (registers_.empty()) return add_to_few(hash);
    std::uint8_t& most = registers_[hash % kRegisters];
    most = std::max<std::uint8_t>(most, std::countl_zero(hash | (kRegisters - 1)) + 1);
  }

  void merge(StateReader& in) {
    std::vector<std::uint64_t> hashes;
    std::vector<std::uint8_t> registers;
    in.append_array(hashes);
    in.append_array(registers);
    if (registers.size() == kRegisters) {
      use_registers();
      for (std::size_t i = 0; i < kRegisters; ++i) registers_[i] = std::max(registers_[i], registers[i]);
    }
    for (const std::uint64_t hash : hashes) add(hash);
  }

  void write(StateWriter& out) const {
    out.put_array(hashes_);
    out.put_array(registers_);
  }

  [[nodiscard]] std::size_t heap_bytes() const { return bytes_of(hashes_, registers_); }

  /// Ertl's estimator, which needs no table of corrections.
  [[nodiscard]] std::int64_t count() const {
    if (registers_.empty()) return std::ssize(hashes_);
    std::array<double, UINT8_MAX + 1> with_value{};
    for (const std::uint8_t value : registers_) ++with_value[value];
    double sum = 0;
    for (std::size_t value = with_value.size() - 1; value > 0; --value) sum = (sum + with_value[value]) / 2;
    sum += with_value[0];
    double empty = with_value[0] / kRegisters;
    for (double weight = kRegisters; empty > 0 && empty < 1; weight *= 2) sum += weight * (empty *= empty);
    return std::llround(kRegisters * kRegisters / (2 * std::numbers::ln2 * sum));
  }

 private:
  /// As many as Hive's, for a standard error of 1.6%.
  static constexpr std::size_t kRegisters = 1 << 12;
  static constexpr std::size_t kMostHashes = kRegisters / sizeof(std::uint64_t);

  void add_to_few(std::uint64_t hash) {
    const auto place = std::ranges::lower_bound(hashes_, hash);
    if (place != hashes_.end() && *place == hash) return;
    hashes_.insert(place, hash);
    if (hashes_.size() > kMostHashes) use_registers();
  }

  void use_registers() {
    registers_.resize(kRegisters);
    for (const std::uint64_t hash : std::exchange(hashes_, {})) add(hash);
  }

  /// Ascending, and empty once there are registers.
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint8_t> registers_;
};

class Sketches final : public Summaries<Sketch> {
 public:
  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    make_room(rows);
    std::vector<std::uint64_t> hashes(rows.rows);
    hash_columns(arguments, rows.rows, hashes.data());
    const ColumnView<std::byte> values(arguments[0]);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (values.is_valid(row)) change(rows.groups[row], [&](Sketch& sketch) { sketch.add(hashes[row]); });
    }
  }
};

std::unique_ptr<Accumulator> make_sketches(std::span<const Type> /*types*/) {
  return std::make_unique<Sketches>();
}

Column finish_count(std::span<const Column> states, const Type& type) {
  return tabulate_column<std::int64_t>(type, states[0].size(), {},
                                       [&](std::size_t row) { return Sketches::at(states[0], row).count(); });
}

}  // namespace

AggregateFunctions sketch_functions() {
  return {{"approx_distinct", bind_count, {make_sketches}, finish_count, Value::integer(0), 1, 1, true}};
}

}  // namespace jaldi
