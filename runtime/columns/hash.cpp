#include "runtime/columns/hash.h"

#include "runtime/inline_xxhash.h"

#include <atomic>
#include <vector>

#include "runtime/columns/gather.h"
#include "runtime/columns/lasting_entries.h"
#include "runtime/columns/validity.h"

namespace jaldi {
namespace {

void hash_column(const Column& column, std::uint64_t* hashes);

void hash_lists(const Column& flat, std::uint64_t* hashes) {
  // The child may hold far more than these rows' elements.
  const std::span ranges(flat.values<ListRange>(), flat.size());
  std::vector<RowId> rows;
  for (const ListRange range : ranges) {
    for (RowId i = 0; i < range.size; ++i) rows.push_back(range.offset + i);
  }
  std::vector<std::uint64_t> elements(rows.size());
  hash_column(gather(flat.child(0), rows), elements.data());
  const std::uint64_t* next = elements.data();
  const bool is_map = flat.type().kind() == TypeKind::kMap;
  for (const ListRange range : ranges) {
    std::uint64_t hash = hash_word(range.size);
    for (RowId i = 0; i < range.size; ++i, ++next)
      hash = is_map ? hash + hash_word(*next) : combine_hashes(hash, *next);
    *hashes++ = hash;
  }
}

void hash_flat(const Column& flat, std::uint64_t* __restrict hashes) {
  const std::size_t rows = flat.size();
  if (flat.storage() == Storage::kStruct) {
    hash_columns(flat.parts().children, rows, hashes);
  } else if (flat.storage() == Storage::kList) {
    hash_lists(flat, hashes);
  } else {
    visit_primitive(flat.storage(), [&]<typename T>() {
      const T* values = flat.values<T>();
      for (std::size_t row = 0; row < rows; ++row) hashes[row] = hash_key(values[row]);
    });
  }
  for_each_null(flat, [&](std::size_t row) { hashes[row] = kNullHash; });
}

/// Hashes each long string of a lasting column when a row first names it.
class EntryHashes {
 public:
  explicit EntryHashes(std::span<const Column> column) : known_(Buffer::zeroed(bytes_for(column))) {}
  static std::size_t bytes_for(std::span<const Column> column) {
    return column[0].base().size() * sizeof(std::uint64_t);
  }

  void write(const Column& column, std::uint64_t* hashes) const {
    const Column& base = column.base();
    auto* const known = known_.data<std::uint64_t>();
    for (const RowId entry : RowIds(column.indices(), column.size())) {
      const std::atomic_ref slot(known[entry]);
      std::uint64_t hash = slot.load(std::memory_order_relaxed);
      if (hash == 0) [[unlikely]] {
        hash = base.is_null(entry) ? kNullHash : hash_key(base.values<StringRef>()[entry]);
        slot.store(hash, std::memory_order_relaxed);
      }
      *hashes++ = hash;
    }
  }

 private:
  Buffer known_;
};

void hash_column(const Column& column, std::uint64_t* hashes) {
  if (column.lasting() && !column.base().parts().string_data.empty())
    return column.lasting()->memo<EntryHashes>({&column, 1}).write(column, hashes);
  if (column.base().size() >= column.size()) return hash_flat(column.flatten_keeping_width(), hashes);
  std::vector<std::uint64_t> entries(column.base().size());
  hash_flat(column.base(), entries.data());
  if (column.encoding() == Encoding::kConstant) {
    std::fill_n(hashes, column.size(), entries[0]);
  } else {
    gather(entries.data(), {column.indices(), column.size()}, hashes);
  }
}

}  // namespace

std::uint64_t hash_bytes(const char* data, std::size_t size) { return XXH3_64bits(data, size); }

void hash_columns(std::span<const Column> keys, std::size_t rows, std::uint64_t* hashes) {
  if (keys.empty()) {
    std::fill_n(hashes, rows, 0);
    return;
  }
  hash_column(keys.front(), hashes);
  Scratch<std::uint64_t> scratch;
  for (const Column& key : keys.subspan(1)) {
    std::uint64_t* next = scratch.get(rows);
    hash_column(key, next);
    for (std::size_t row = 0; row < rows; ++row) hashes[row] = combine_hashes(hashes[row], next[row]);
  }
}

}  // namespace jaldi
