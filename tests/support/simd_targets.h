#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

namespace jaldi::testing {

/// Calls `check` with each instruction set that this machine has as the best one.
void with_each_simd_target(auto check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CAPTURE(std::string(hwy::TargetName(target)));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace jaldi::testing
