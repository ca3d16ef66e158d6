#pragma once

#include <string>

#include "operators/functions/function_registry.h"
#include "planner/dag_file/explain.h"
#include "tests/support/rows.h"

namespace jaldi::testing {

class DagFileFixture {
 public:
  DagFileFixture();

  [[nodiscard]] proto::DagFile load(const std::string& content) const;
  [[nodiscard]] std::string render(const std::string& content, PlanFormat format) const;
  /// The rows of its Result steps.
  Rows run(const std::string& content) const;
  /// "[the text that is blamed] the message", or "" if the file loads.
  [[nodiscard]] std::string fault(const std::string& content) const;

  const FunctionRegistry& functions = FunctionRegistry::builtin();
  const Resources resources;
};

/// A vertex of one task that yields (1, 10) and (2, 20), in INT columns named `prefix`1 and `prefix`2.
std::string table(const std::string& prefix, const std::string& more_steps = "");
std::string edge(const std::string& from, const std::string& to, const std::string& kind);

}  // namespace jaldi::testing
