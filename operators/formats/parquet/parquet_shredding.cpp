#include "operators/formats/parquet/parquet_shredding.h"

#include <numeric>

namespace jaldi {
namespace {

using Visitor = std::function<void(const ShreddedLeaf&)>;

/// The entries of a column's leaves, as far as the path down to one node decides them.
struct Entries {
  std::vector<std::int16_t> definitions;
  std::vector<std::int16_t> repetitions;
  /// The node's row for each entry that reaches it: those whose definition is `max_definition`.
  std::vector<RowId> rows;
  std::int16_t max_definition = 0;
  std::int16_t max_repetition = 0;
};

/// Steps into an optional node: entries at its NULLs end here.
void enter_optional(const Column& flat, Entries& entries) {
  const std::int16_t reached = entries.max_definition++;
  if (!flat.may_have_nulls()) {
    for (std::int16_t& definition : entries.definitions) definition += definition == reached;
    return;
  }
  std::size_t next = 0;
  std::size_t kept = 0;
  for (std::int16_t& definition : entries.definitions) {
    if (definition != reached) continue;
    const RowId row = entries.rows[next++];
    const bool present = test_bit(flat.validity(), row);
    definition += present;
    entries.rows[kept] = row;
    kept += present;
  }
  entries.rows.resize(kept);
}

/// Steps into a list: an entry becomes one for each element, and ends here if there is none.
Entries enter_repeated(const ListRange* lists, const Entries& outer) {
  Entries inner{.max_definition = static_cast<std::int16_t>(outer.max_definition + 1),
                .max_repetition = static_cast<std::int16_t>(outer.max_repetition + 1)};
  std::size_t next = 0;
  for (std::size_t entry = 0; entry < outer.definitions.size(); ++entry) {
    const bool reached = outer.definitions[entry] == outer.max_definition;
    const ListRange list = reached ? lists[outer.rows[next++]] : ListRange{};
    inner.definitions.push_back(list.size == 0 ? outer.definitions[entry] : inner.max_definition);
    inner.repetitions.push_back(outer.repetitions[entry]);
    for (RowId element = 0; element < list.size; ++element) inner.rows.push_back(list.offset + element);
    if (list.size > 1) {
      inner.definitions.insert(inner.definitions.end(), list.size - 1, inner.max_definition);
      inner.repetitions.insert(inner.repetitions.end(), list.size - 1, inner.max_repetition);
    }
  }
  return inner;
}

void visit_keys(const Column& keys, const Entries& entries, const Visitor& visit) {
  if (std::ranges::any_of(entries.rows, [&](RowId row) { return keys.is_null(row); })) {
    throw Error(ErrorCode::kData, "Parquet cannot hold a map with a NULL key");
  }
  visit({entries.definitions, entries.repetitions, take(keys, entries.rows)});
}

void shred_optional(const Column& flat, Entries entries, const Visitor& visit) {
  enter_optional(flat, entries);
  if (flat.type().kind() == TypeKind::kStruct) {
    for (const Column& field : flat.parts().children) shred_optional(field, entries, visit);
  } else if (flat.type().kind() == TypeKind::kArray) {
    shred_optional(flat.child(0), enter_repeated(flat.values<ListRange>(), entries), visit);
  } else if (flat.type().kind() == TypeKind::kMap) {
    Entries pairs = enter_repeated(flat.values<ListRange>(), entries);
    visit_keys(flat.child(0).child(0), pairs, visit);
    shred_optional(flat.child(0).child(1), std::move(pairs), visit);
  } else {
    const bool all_in_order = entries.max_repetition == 0 && entries.rows.size() == flat.size();
    visit({entries.definitions, entries.repetitions, all_in_order ? flat : take(flat, entries.rows)});
  }
}

}  // namespace

void shred(const Column& column, const Visitor& visit) {
  const Column flat = column.flatten();
  if (!flat.type().is_nested() && !flat.may_have_nulls()) return visit({.values = flat});
  Entries entries{std::vector<std::int16_t>(column.size()), std::vector<std::int16_t>(column.size()),
                  std::vector<RowId>(column.size())};
  std::iota(entries.rows.begin(), entries.rows.end(), 0);
  shred_optional(flat, std::move(entries), visit);
}

}  // namespace jaldi
