#include "operators/join/column_names.h"

#include <unordered_set>

#include "runtime/text.h"

namespace jaldi {

void qualify_clashing_names(Schema& columns, std::size_t first_build, const std::string& vertex) {
  std::unordered_set<std::string> taken;
  for (const Field& column : std::span(columns).first(first_build)) taken.insert(to_lower(column.name));
  for (Field& column : std::span(columns).subspan(first_build)) {
    if (taken.contains(to_lower(column.name))) column.name = vertex + "." + column.name;
  }
}

}  // namespace jaldi
