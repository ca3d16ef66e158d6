#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "operators/aggregate/accumulator.h"
#include "runtime/columns/string_arena.h"
#include "runtime/error.h"

// For aggregates whose state is an object that grows. It travels as a BINARY.

namespace jaldi {

/// Lays values and arrays of plain types one after the other.
class StateWriter {
 public:
  template <typename T>
  void put(const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }
  template <typename Array>
  void put_array(const Array& array) {
    put(array.size());
    bytes.append(reinterpret_cast<const char*>(array.data()), array.size() * sizeof(array[0]));
  }

  std::string bytes;
};

/// Reads what a StateWriter wrote. Throws kData for other bytes, which a hand-written DAG can send.
class StateReader {
 public:
  explicit StateReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool at_end() const { return bytes_.empty(); }
  template <typename T>
  T get() {
    T value;
    std::memcpy(&value, take(1, sizeof(T)), sizeof(T));
    return value;
  }
  std::string_view text() {
    const auto size = get<std::size_t>();
    return {take(size, 1), size};
  }
  template <typename Array>
  void append_array(Array& array) {
    const auto count = get<std::size_t>();
    const char* source = take(count, sizeof(array[0]));
    array.resize(array.size() + count);
    if (count > 0) std::memcpy(&array[array.size() - count], source, count * sizeof(array[0]));
  }

 private:
  const char* take(std::size_t count, std::size_t size) {
    if (count > bytes_.size() / size) throw Error(ErrorCode::kData, "an aggregate's state is malformed");
    const char* start = bytes_.data();
    bytes_.remove_prefix(count * size);
    return start;
  }

  std::string_view bytes_;
};

/// Keeps a Summary for each group, which has merge(StateReader&), write(StateWriter&) and heap_bytes().
template <typename Summary>
class Summaries : public Accumulator {
 public:
  [[nodiscard]] Type state_type() const final { return TypeKind::kBinary; }

  void merge(const GroupedRows& rows, const Column& states) final {
    make_room(rows);
    for (std::size_t row = 0; row < rows.rows; ++row)
      change(rows.groups[row], [&](Summary& summary) { merge_state(summary, states, row); });
  }

  Column states(GroupRange range) final {
    FlatParts parts{.values = Buffer::of<StringRef>(range.count)};
    StringArena arena;
    StateWriter out;
    for (std::size_t row = 0; row < range.count; ++row) {
      out.bytes.clear();
      std::exchange(summaries_[range.first + row], {}).write(out);
      if (out.bytes.size() > INT32_MAX)
        throw Error(ErrorCode::kLimit, "one group's values take more than 2 GiB", {},
                    "use percentile_approx");
      parts.values.data<StringRef>()[row] = arena.copy(out.bytes);
    }
    parts.string_data = arena.blocks();
    return Column::flat(state_type(), range.count, std::move(parts));
  }

  [[nodiscard]] std::size_t allocated_bytes() const final {
    return summaries_.capacity() * sizeof(Summary) + heap_bytes_;
  }

  /// What a row of states stands for.
  static Summary at(const Column& states, std::size_t row) {
    Summary summary;
    merge_state(summary, states, row);
    return summary;
  }

 protected:
  Summary* make_room(const GroupedRows& rows) {
    summaries_.resize(rows.group_count);
    return summaries_.data();
  }

  template <typename Change>
  void change(GroupId group, Change apply) {
    Summary& summary = summaries_[group];
    const std::size_t before = summary.heap_bytes();
    apply(summary);
    heap_bytes_ += summary.heap_bytes() - before;
  }

 private:
  static void merge_state(Summary& summary, const Column& states, std::size_t row) {
    StateReader in(ColumnView<StringRef>(states)[row].view());
    summary.merge(in);
  }

  std::vector<Summary> summaries_;
  std::size_t heap_bytes_ = 0;
};

}  // namespace jaldi
