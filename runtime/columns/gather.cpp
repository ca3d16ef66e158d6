#include "runtime/columns/gather.h"

#include "runtime/columns/validity.h"

namespace jaldi {

Column gather(const Column& flat, RowIds rows) {
  const FlatParts& source = flat.parts();
  FlatParts parts{.string_data = source.string_data, .narrow = source.narrow};
  visit_width(flat.storage(), [&]<typename T>() {
    parts.values = Buffer::of<T>(rows.size());
    gather(flat.values<T>(), rows, parts.values.data<T>());
  });
  parts.validity = gather_validity(flat, rows);
  for (const Column& child : source.children) {
    parts.children.push_back(flat.storage() == Storage::kStruct ? gather(child, rows) : child);
  }
  return Column::flat(flat.type(), rows.size(), std::move(parts));
}

}  // namespace jaldi
