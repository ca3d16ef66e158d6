#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/dag.pb.h"
#include "operators/pipeline/stage.h"
#include "planner/dag_file/dag_file.pb.h"

// The road from a DAG file, or from compiled SQL, to the engine. A file is bound when its expressions are all
// typed trees and nothing is left to infer.

namespace jaldi {

enum class DagSyntax { kText, kJson };

struct DagFileOptions {
  /// Gives the value of a "${variable}", or that same text if it has none.
  using Substitute = std::function<std::string(std::string_view)>;

  /// Without it, variables stay as they are written.
  Substitute substitute;
  /// Whether a scan of a path that is not there is refused, even if nothing need be learned from its files.
  bool paths_must_exist = false;
};

/// Parses, binds and checks a DAG file in protobuf text, JSON or binary. Errors carry spans into `content`.
proto::DagFile load_dag_file(std::string_view content, const FunctionRegistry& functions,
                             const Resources& resources, const DagFileOptions& options = {});

/// A bound DAG as a file to read and edit, with expressions as SQL text. Loading it gives the same DAG.
std::string print_dag_file(const proto::DagFile& bound, DagSyntax syntax, const FunctionRegistry& functions,
                           const Resources& resources);

struct LoweredDag {
  /// Of "pipeline" processors, with descriptions.
  proto::Dag dag;
  /// The columns that its Result steps yield; empty if it has none.
  Schema result;
};

LoweredDag lower_dag_file(const proto::DagFile& bound, const FunctionRegistry& functions,
                          const Resources& resources);

}  // namespace jaldi
