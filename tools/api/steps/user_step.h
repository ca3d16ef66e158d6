#pragma once

#include <chrono>

#include "jaldi/detail/recipe.h"
#include "operators/pipeline/stage.h"
#include "tools/api/rows/batch_data.h"
#include "tools/api/steps/run_scope.h"

namespace jaldi {

/// Some of a schema's columns.
struct ColumnChoice {
  void add(const Schema& from, std::size_t position);
  [[nodiscard]] Batch of(const Batch& rows) const;

  std::vector<std::size_t> positions;
  Schema schema;
};

/// A user's step at its place in a vertex.
struct UserStep {
  /// Throws if the C++ types do not fit the columns. `producers` are those whose edges it reads.
  UserStep(api::detail::Recipe step, std::vector<std::string> producers, const StageContext& context,
           RunScope& run);

  template <typename Action>
  decltype(auto) call(const Action& user_code) const {
    return scope.call(culprit, user_code);
  }

  const api::detail::Recipe recipe;
  const std::vector<std::string> from;
  const VertexContext& vertex;
  RunScope& scope;
  const std::string culprit;
  /// One for each of `from`, or else the previous step's.
  std::vector<SharedSchema> inputs;
  SharedSchema output;
  /// For a combiner or a reducer.
  ColumnChoice keys;
  ColumnChoice values;
};

/// Chooses how many rows or keys the user's code gets in one call: few enough that the engine can soon cancel
/// it or hold it back, however slow it is and however much it emits.
class Pace {
 public:
  static constexpr std::chrono::milliseconds kCallTime{2};

  /// Calls `work(count)`, which returns how many batches are now waiting.
  template <typename Work>
  void run(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    const std::size_t batches = work(count_);
    const auto time = std::chrono::steady_clock::now() - start;
    if (time > kCallTime || batches > 2) {
      count_ = (count_ + 1) / 2;
    } else if (2 * time < kCallTime && batches < 2) {
      count_ = std::min(2 * count_, kMost);
    }
  }

 private:
  static constexpr std::size_t kMost = 4096;

  std::size_t count_ = 1;
};

}  // namespace jaldi
