#pragma once

#include <optional>

#include "operators/operators.pb.h"
#include "tests/operators/stage_harness.h"

namespace jaldi::testing {

/// A join with its inputs. Each side's columns are the keys, an INT for the condition, and a payload.
struct JoinCase {
  proto::HashJoin::Type type = proto::HashJoin::INNER;
  std::vector<Type> key_types;
  std::vector<bool> null_safe;
  bool null_aware = false;
  /// The probe row's INT is below the build row's.
  bool has_condition = false;
  Type payload = TypeKind::kString;
  std::optional<std::vector<std::uint32_t>> select;
  Rows probe;
  Rows build;

  [[nodiscard]] Schema schema() const;
  [[nodiscard]] proto::HashJoin step() const;
  [[nodiscard]] std::size_t offered_columns() const;
  [[nodiscard]] bool preserves_build() const;

  /// By nested loops. Nothing if a SINGLE join must fail.
  [[nodiscard]] std::optional<Rows> expected() const;
};

}  // namespace jaldi::testing
