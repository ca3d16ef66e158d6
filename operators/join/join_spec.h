#pragma once

#include <optional>
#include <string>
#include <vector>

#include "operators/expression/expr.h"

namespace jaldi {

namespace proto {
class HashJoin;
}
struct StageContext;

/// As proto::HashJoin::Type, in the same order.
enum class JoinType {
  kInner,
  kProbeOuter,
  kBuildOuter,
  kFullOuter,
  kSingle,
  kProbeSemi,
  kProbeAnti,
  kBuildSemi,
  kBuildAnti,
  kMark,
};

enum class JoinSide { kProbe, kBuild, kMark };

struct JoinColumn {
  JoinSide side;
  std::size_t position;
};

struct JoinKey {
  std::size_t probe;
  std::size_t build;
  bool null_safe;
};

/// A checked join. Each side's rows are first reduced to the columns listed here, computed keys included,
/// and every position counts among those.
struct JoinSpec {
  /// Throws kInvalid or kType.
  JoinSpec(const proto::HashJoin& step, const StageContext& context);

  /// The same join with its sides in each other's roles, if there is one.
  [[nodiscard]] std::optional<JoinSpec> mirrored() const;

  /// Whether it only asks which probe rows have a match.
  [[nodiscard]] bool tests_probe_rows() const {
    return type == JoinType::kProbeSemi || type == JoinType::kProbeAnti || type == JoinType::kMark;
  }
  [[nodiscard]] bool tests_build_rows() const {
    return type == JoinType::kBuildSemi || type == JoinType::kBuildAnti;
  }
  /// Whether a probe row without a match is paired with NULLs.
  [[nodiscard]] bool pads_probe_rows() const {
    return type == JoinType::kProbeOuter || type == JoinType::kFullOuter || type == JoinType::kSingle;
  }
  [[nodiscard]] bool yields_unmatched_probe_rows() const {
    return pads_probe_rows() || type == JoinType::kProbeAnti || type == JoinType::kMark;
  }
  [[nodiscard]] bool yields_unmatched_build_rows() const {
    return type == JoinType::kBuildOuter || type == JoinType::kFullOuter || type == JoinType::kBuildAnti;
  }
  [[nodiscard]] bool tracks_probe_rows() const { return tests_probe_rows() || pads_probe_rows(); }
  [[nodiscard]] bool tracks_build_rows() const { return tests_build_rows() || yields_unmatched_build_rows(); }
  /// The keys that two rows must share to affect each other: all but a null-aware one.
  [[nodiscard]] std::span<const JoinKey> strict_keys() const {
    return std::span(keys).first(keys.size() - (null_aware ? 1 : 0));
  }

  JoinType type;
  bool null_aware;
  std::string build_vertex;
  std::vector<Expr> probe_columns;
  std::vector<Expr> build_columns;
  std::vector<JoinKey> keys;
  /// Over `condition_inputs`; empty if there is none.
  Expr condition;
  std::vector<JoinColumn> condition_inputs;
  std::vector<JoinColumn> output;
  Schema schema;
};

}  // namespace jaldi
