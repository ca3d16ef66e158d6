#pragma once

#include <optional>

#include "jaldi/dag.h"
#include "planner/dag_file/dag_file.pb.h"

namespace jaldi {

struct api::Steps::Step {
  proto::Step message;
  /// For a step that is the user's own code.
  std::optional<detail::Recipe> recipe;
};

/// The user's code that has no registered name. In the file it stands as "<label>", with its position in one
/// of these lists as the payload.
struct UnnamedCode {
  static std::string name_for(const std::string& label) { return "<" + label + ">"; }
  static bool is_unnamed(std::string_view name) { return name.starts_with('<'); }

  std::vector<api::detail::Recipe> steps;
  std::vector<api::Partitioner> partitioners;
};

struct api::Dag::Data {
  proto::DagFile file;
  UnnamedCode code;
};

}  // namespace jaldi
