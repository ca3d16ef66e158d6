#include "planner/compiler/stream.h"

#include <algorithm>
#include <utility>

#include "runtime/text.h"

namespace jaldi {

bool StreamColumn::equals(ColumnId other) const {
  return id == other || std::ranges::count(same_as, other) > 0;
}

const StreamColumn& RowStream::column(ColumnId id) const {
  const auto known = known_positions.find(id);
  if (known != known_positions.end() && known->second < columns.size() && columns[known->second].id == id)
    return columns[known->second];
  known_positions.clear();
  for (std::size_t i = 0; i < columns.size(); ++i) known_positions.try_emplace(columns[i].id, i);
  if (!known_positions.contains(id)) internal_error("a plan reads a column that its input does not yield");
  return columns[known_positions[id]];
}

StreamColumn& RowStream::column(ColumnId id) {
  return columns[&std::as_const(*this).column(id) - columns.data()];
}

Expr RowStream::positioned(const Expr& expr) const {
  return replace_columns(expr, [&](const Expr& reference) {
    return Expr::column(static_cast<std::uint32_t>(&column(reference.column_id()) - columns.data()),
                        reference.type());
  });
}

std::string UniqueNames::claim(const std::string& wanted) {
  const std::string stem = wanted.empty() ? "_c" : to_lower(wanted);
  std::string name = stem;
  while (!taken_.try_emplace(name, 1).second) name = stem + "_" + std::to_string(++taken_[stem]);
  return name;
}

}  // namespace jaldi
