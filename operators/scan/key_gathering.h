#pragma once

#include <map>
#include <memory>

#include "operators/pipeline/warm_input.h"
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
  /// For the key filters whose edges are not broadcast.
  KeyGathering(const ScanPlan& plan, MemoryBudget& memory);
  /// For the others.
  KeyGathering(const ScanPlan& plan, const proto::Scan& step, const StageContext& context);

  std::optional<Round> next_round();
  /// Call it after the last round.
  void append_tests(std::vector<KeyTest>& tests) const;

 private:
  struct Edge {
    std::vector<Expr> keys;
    std::vector<KeySet*> sets;
  };

  struct Gathered {
    const ScanPlan::KeyFilter& filter;
    std::optional<WarmInput> warm;
    std::shared_ptr<KeySet> set;
    bool is_new = true;
  };
  enum class State { kUnread, kReading, kFilling, kDone };

  void find_or_make_sets();
  std::optional<Round> filling_round();
  void keep_warm();

  MemoryBudget& memory_;
  std::vector<Gathered> sets_;
  /// Those that are not read yet, by producer.
  std::map<std::string, Edge> edges_;
  State state_ = State::kUnread;
};

}  // namespace jaldi
