#include "operators/aggregate/groups/key_store.h"

#include <algorithm>

#include "operators/aggregate/kernels.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {

class KeyStore::KeyColumn {
 public:
  virtual ~KeyColumn() = default;
  virtual void append(const Column& key, RowIds rows) = 0;
  virtual void add_mismatches(const Column& key, RowIds rows, const GroupId* groups,
                              std::vector<RowId>& mismatches) const = 0;
  [[nodiscard]] virtual Column keys(GroupRange range) const = 0;
  [[nodiscard]] virtual std::size_t allocated_bytes() const = 0;
};

namespace {

template <typename T>
class PrimitiveKeys final : public KeyStore::KeyColumn {
 public:
  explicit PrimitiveKeys(Type type) : type_(std::move(type)) {}

  void append(const Column& key, RowIds rows) override {
    const ColumnView<T> view(key);
    if ((size_ + rows.size()) * sizeof(T) > values_.size()) {
      values_.grow((size_ + rows.size()) * sizeof(T), size_ * sizeof(T));
    }
    T* out = values_.data<T>() + size_;
    for (const RowId row : rows) *out++ = owned(view[row]);
    if (view.has_nulls() || !is_valid_.empty()) {
      is_valid_.resize(size_, 1);
      for (const RowId row : rows) is_valid_.push_back(view.is_valid(row));
    }
    size_ += rows.size();
  }

  void add_mismatches(const Column& key, RowIds rows, const GroupId* groups,
                      std::vector<RowId>& mismatches) const override {
    const ColumnView<T> view(key);
    const T* stored = values_.data<T>();
    if (!view.has_nulls() && is_valid_.empty()) {
      if constexpr (std::is_same_v<T, StringRef>) rows = unsure_rows(view, rows, groups);
      for (const RowId row : rows) {
        if (!is_equal(view[row], stored[groups[row]])) [[unlikely]] {
          mismatches.push_back(row);
        }
      }
      return;
    }
    for (const RowId row : rows) {
      const bool valid = view.is_valid(row);
      if (valid != is_valid(groups[row]) || (valid && !is_equal(view[row], stored[groups[row]]))) {
        mismatches.push_back(row);
      }
    }
  }

  [[nodiscard]] Column keys(GroupRange range) const override {
    FlatParts parts{.values = Buffer::copy_of<T>({values_.data<T>() + range.first, range.count}),
                    .string_data = arena_.blocks()};
    if (!is_valid_.empty()) {
      parts.validity =
          validity_from(range.count, [&](std::size_t row) { return is_valid(range.first + row); });
    }
    return Column::flat(type_, range.count, std::move(parts));
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return values_.size() + bytes_of(is_valid_) + arena_.allocated_bytes();
  }

 private:
  /// Those of `rows` whose 16 bytes are not their group's, which is all that hold long strings. Setting them
  /// aside without a branch, and fetching their bytes early, lets the cache misses of many rows overlap.
  RowIds unsure_rows(const ColumnView<T> view, RowIds rows, const GroupId* groups) const {
    constexpr std::size_t kAhead = 24;
    const T* stored = values_.data<T>();
    RowId* unsure = unsure_.get(rows.size() + 1);
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      __builtin_prefetch(&stored[groups[rows[std::min(i + kAhead, rows.size() - 1)]]]);
      const T& given = view[rows[i]];
      const T& held = stored[groups[rows[i]]];
      unsure[count] = rows[i];
      count += ((given.head() ^ held.head()) | (given.tail() ^ held.tail())) != 0;
    }
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(stored[groups[unsure[i]]].data());
    return {unsure, count};
  }

  static bool is_equal(const T& left, const T& right) {
    if constexpr (std::is_floating_point_v<T>) {
      return left == right || (left != left && right != right);
    } else {
      return left == right;
    }
  }

  T owned(const T& value) {
    if constexpr (std::is_same_v<T, StringRef>) {
      return arena_.copy(value);
    } else {
      return value + T{0};  // Makes -0.0 into 0.0, so that a key does not depend on which came first.
    }
  }

  [[nodiscard]] bool is_valid(std::size_t group) const { return is_valid_.empty() || is_valid_[group]; }

  Type type_;
  std::size_t size_ = 0;
  Buffer values_;
  // Empty until a NULL may have come.
  std::vector<std::uint8_t> is_valid_;
  StringArena arena_;
  mutable Scratch<RowId> unsure_;
};

/// Keeps what each call appends as a column of its own, since nested values can be compared only there.
class NestedKeys final : public KeyStore::KeyColumn {
 public:
  explicit NestedKeys(Type type) : type_(std::move(type)) {}

  void append(const Column& key, RowIds rows) override {
    ColumnBuilder chunk(type_, rows.size());
    chunk.append(key, rows);
    chunk_bytes_ += chunk.allocated_bytes();
    for (RowId row = 0; row < rows.size(); ++row) {
      places_.push_back({static_cast<std::uint32_t>(chunks_.size()), row});
    }
    chunks_.push_back(chunk.build());
  }

  void add_mismatches(const Column& key, RowIds rows, const GroupId* groups,
                      std::vector<RowId>& mismatches) const override {
    for (const RowId row : rows) {
      const Place place = places_[groups[row]];
      if (compare_rows(key, row, chunks_[place.chunk], place.row) != 0) mismatches.push_back(row);
    }
  }

  [[nodiscard]] Column keys(GroupRange range) const override {
    ColumnBuilder result(type_, range.count);
    while (result.size() < range.count) {
      const Place place = places_[range.first + result.size()];
      const Column& chunk = chunks_[place.chunk];
      result.append(slice(chunk, place.row, std::min(chunk.size() - place.row, range.count - result.size())));
    }
    return result.build();
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return chunk_bytes_ + bytes_of(chunks_, places_);
  }

 private:
  struct Place {
    std::uint32_t chunk;
    RowId row;
  };

  Type type_;
  std::vector<Column> chunks_;
  std::vector<Place> places_;
  std::size_t chunk_bytes_ = 0;
};

std::unique_ptr<KeyStore::KeyColumn> make_key_column(const Type& type) {
  if (type.is_nested()) return std::make_unique<NestedKeys>(type);
  return visit_primitive(type.storage(), [&]<typename T>() -> std::unique_ptr<KeyStore::KeyColumn> {
    return std::make_unique<PrimitiveKeys<T>>(type);
  });
}

}  // namespace

KeyStore::KeyStore(std::span<const Type> types) {
  for (const Type& type : types) columns_.push_back(make_key_column(type));
}

KeyStore& KeyStore::operator=(KeyStore&& other) noexcept = default;
KeyStore::~KeyStore() = default;

void KeyStore::append(std::span<const Column> keys, RowIds rows) {
  if (rows.empty()) return;
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i]->append(keys[i], rows);
  size_ += rows.size();
}

std::vector<RowId> KeyStore::mismatches(std::span<const Column> keys, RowIds rows,
                                        const GroupId* groups) const {
  std::vector<RowId> result;
  for (std::size_t i = 0; i < columns_.size(); ++i)
    columns_[i]->add_mismatches(keys[i], rows, groups, result);
  std::ranges::sort(result);
  result.erase(std::unique(result.begin(), result.end()), result.end());
  return result;
}

std::vector<Column> KeyStore::keys(GroupRange range) const {
  std::vector<Column> result;
  for (const auto& column : columns_) result.push_back(column->keys(range));
  return result;
}

std::size_t KeyStore::allocated_bytes() const {
  std::size_t bytes = 0;
  for (const auto& column : columns_) bytes += column->allocated_bytes();
  return bytes;
}

}  // namespace jaldi
