#pragma once

#include "operators/aggregate/aggregate_proto.h"
#include "tests/operators/stage_harness.h"

namespace jaldi::testing {

/// Groups rows of `schema` by their first `keys` columns.
struct AggregateQuery {
  struct Measure {
    std::string function;
    std::vector<std::uint32_t> columns;
  };

  Schema schema;
  std::size_t keys = 0;
  std::vector<Measure> measures;

  [[nodiscard]] AggregateCall call(const Measure& measure) const;
  [[nodiscard]] proto::Aggregate step(proto::Aggregate::Mode mode) const;

  std::vector<Batch> complete(StageHarness& harness, const std::vector<Batch>& input) const;
  std::vector<Batch> partial(StageHarness& harness, const std::vector<Batch>& input) const;
  std::vector<Batch> final(StageHarness& harness, const std::vector<Batch>& states) const;

  /// The sorted result by a simple model, which knows count, sum, avg, min, max and the collect functions.
  [[nodiscard]] Rows expected(const Rows& input) const;
  /// Sorts the rows, and the lists that were collected in them.
  [[nodiscard]] Rows normalized(Rows result) const;
};

Schema schema_of_types(const std::vector<std::string>& types);
Settings aggregate_settings(int threads, const std::map<std::string, std::string>& others = {});

}  // namespace jaldi::testing
