#include "planner/compiler/join_input.h"

namespace jaldi {

void compute_keys(JoinInput& side, Compilation& compilation, UniqueNames names) {
  ColumnSet kept = side.payload;
  std::vector<plan::Assignment> computed;
  for (Expr& key : side.keys) {
    if (key.is_column()) {
      kept.insert(key.column_id());
    } else {
      computed.push_back({compilation.columns.add("key", key.type()), key});
      key = compilation.columns.reference(computed.back().id);
    }
  }
  std::vector<plan::Assignment> columns = compilation.builder.kept_columns(side.stream, kept);
  columns.insert(columns.end(), computed.begin(), computed.end());
  compilation.builder.project(side.stream, columns, std::move(names));
}

ColumnIds key_columns(const JoinInput& side, std::size_t count) {
  ColumnIds ids;
  for (std::size_t i = 0; i < count; ++i) ids.push_back(side.keys[i].column_id());
  return ids;
}

}  // namespace jaldi
