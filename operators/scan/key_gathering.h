#pragma once

#include <map>
#include <memory>

#include "operators/pipeline/stage.h"
#include "operators/scan/key_set.h"
#include "operators/scan/scan_plan.h"

namespace jaldi {

/// A key filter that is ready for use.
struct KeyTest {
  std::size_t column = 0;
  const KeySet* keys = nullptr;
};

/// The rounds that build a scan's key sets: one for each edge that brings keys, then one to fill the sets.
class KeyGathering {
 public:
  /// For the key filters whose edges are broadcast, or for the others.
  KeyGathering(const ScanPlan& plan, bool broadcast, MemoryBudget& memory);

  std::optional<Round> next_round();
  /// Call it after the last round.
  void append_tests(std::vector<KeyTest>& tests) const;

 private:
  struct Edge {
    std::vector<Expr> keys;
    std::vector<KeySet*> sets;
  };

  std::vector<std::pair<std::size_t, std::unique_ptr<KeySet>>> sets_by_column_;
  /// Those that are not read yet, by producer.
  std::map<std::string, Edge> edges_;
  bool is_filled_ = false;
};

}  // namespace jaldi
