#include "runtime/columns/gather.h"

namespace jaldi {

Column gather(const Column& flat, RowIds rows) {
  const FlatParts& source = flat.parts();
  FlatParts parts{.string_data = source.string_data, .narrow = source.narrow};
  visit_width(flat.storage(), [&]<typename T>() {
    parts.values = Buffer::of<T>(rows.size());
    gather(flat.values<T>(), rows, parts.values.data<T>());
  });
  if (const std::uint64_t* validity = flat.validity()) {
    parts.validity =
        make_bitmap_from(rows.size(), [&](std::size_t i) { return test_bit(validity, rows[i]); });
    if (count_set_bits(parts.validity.data<std::uint64_t>(), rows.size()) == rows.size()) parts.validity = {};
  }
  for (const Column& child : source.children) {
    parts.children.push_back(flat.storage() == Storage::kStruct ? gather(child, rows) : child);
  }
  return Column::flat(flat.type(), rows.size(), std::move(parts));
}

}  // namespace jaldi
