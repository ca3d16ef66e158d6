#pragma once

#include "operators/formats/bit_unpacking.h"
#include "operators/formats/parquet/whole_runs.h"
#include "operators/formats/positions.h"
#include "runtime/memory/buffer.h"

namespace jaldi {

/// Goes forward through Parquet's mix of repeated and bit-packed runs. Throws Damage.
class HybridDecoder {
 public:
  HybridDecoder() = default;
  HybridDecoder(Buffer bytes, std::uint32_t width);
  /// Over packed numbers that have no run header, as PLAIN booleans.
  static HybridDecoder of_bare_bits(Buffer bytes, std::uint32_t width);

  /// `positions` come after all that were read before. `out` is padded as a Buffer is.
  void read(const Positions& positions, std::uint32_t* out);
  /// All `count` numbers, of one bit each, as a bitmap; none at all if every bit is set.
  Buffer read_bitmap(std::uint32_t count);

 private:
  [[nodiscard]] std::uint32_t run_end() const { return run_begin_ + run_.count; }
  void pass_whole_runs(std::size_t values);
  void next_run();
  void seek(std::uint32_t position);
  [[nodiscard]] bool is_cheaper_to_read_all(const Positions& positions) const;
  std::size_t read_from_run(const Positions& positions, std::size_t done, std::uint32_t* out) const;

  Buffer bytes_;
  /// What comes after the current run.
  HybridStream stream_;
  /// It has no bytes if it repeats one value.
  PackedRun run_{};
  std::uint32_t run_begin_ = 0;
  std::uint32_t repeated_ = 0;
};

}  // namespace jaldi
