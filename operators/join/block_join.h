#pragma once

#include "operators/join/prober.h"
#include "operators/join/spilled_side.h"

namespace jaldi {

/// About the most that rows take while they become a table: themselves, their copy and an index.
std::size_t table_cost(std::size_t rows, std::size_t bytes);

/// Joins rows on disk. It takes the build rows a block at a time, and reads the probe rows once for each
/// block.
class BlockJoin {
 public:
  /// A block may cost `block_bytes`, which the caller reserves.
  BlockJoin(const JoinSpec& spec, SpilledRows build, SpilledRows probe, std::size_t block_bytes,
            const Resources& resources);

  /// Emits at most one batch. False once all is done.
  bool step(Emitter& out);

 private:
  enum class State { kLoading, kBuilding, kProbing, kEnding };

  [[nodiscard]] bool is_last_block() const { return next_build_page_ == build_.pages.size(); }
  void load_page();
  void build();
  void probe(Emitter& out);
  Outcome* outcomes_of_page(std::size_t rows);
  bool end_block(Emitter& out);

  const JoinSpec& spec_;
  const SpilledRows build_;
  const SpilledRows probe_;
  const std::size_t block_bytes_;
  const std::size_t batch_rows_;

  State state_ = State::kLoading;
  std::size_t blocks_ = 0;
  std::size_t next_build_page_ = 0;
  std::size_t next_probe_page_ = 0;
  /// For each probe page, if there are several blocks and the join tracks probe rows.
  std::vector<std::vector<Outcome>> outcomes_;
  Reservation outcome_memory_;
  BuildRows block_;
  std::optional<JoinTable> table_;
  JobSequence jobs_;
  std::optional<Prober> prober_;
};

}  // namespace jaldi
