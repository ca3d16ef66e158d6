#include "operators/sort/sort_keys.h"

#include <algorithm>

namespace jaldi {

Field range_column(const Schema& others) {
  std::string name = "_range";
  while (std::ranges::count(others, name, &Field::name) > 0) name += '_';
  return {name, TypeKind::kInt};
}

std::vector<SortKey> column_sort_keys(const Repeated<proto::Sort::Key>& keys, const Schema& input) {
  std::vector<SortKey> columns;
  for (const proto::Sort::Key& key : keys) {
    const std::size_t column = key.value().column();
    if (!key.value().has_column() || column >= input.size()) {
      throw Error(ErrorCode::kInvalid, "only columns can be sorted by here", {},
                  "compute the key with a project step first");
    }
    columns.push_back({column, input[column].type, key.descending(), key.nulls_first()});
  }
  return columns;
}

}  // namespace jaldi
