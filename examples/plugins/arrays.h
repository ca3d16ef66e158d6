#pragma once

// Just enough of Arrow's C arrays for these examples. A library such as nanoarrow does the same for every
// type.

#include <jaldi/plugin.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

inline bool is_null(const ArrowArray& array, std::int64_t row) {
  return array.null_count != 0 &&
         !(static_cast<const std::uint8_t*>(array.buffers[0])[row / 8] >> row % 8 & 1);
}

template <typename T>
const T* numbers_of(const ArrowArray& array) {
  return static_cast<const T*>(array.buffers[1]);
}

inline std::string_view string_at(const ArrowArray& array, std::int64_t row) {
  const auto* offsets = numbers_of<std::int32_t>(array);
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return {bytes + offsets[row], bytes + offsets[row + 1]};
}

inline int fail(JaldiCall* call, const std::string& message) {
  std::snprintf(call->error, sizeof call->error, "%s", message.c_str());
  return 1;
}

/// The call's state, which is made on first use.
template <typename State>
State& state_of(JaldiCall* call) {
  if (!call->state) {
    call->state = new State();
    call->release_state = [](void* state) { delete static_cast<State*>(state); };
  }
  return *static_cast<State*>(call->state);
}

/// An array that owns its children, and its buffers after the first, which is a bitmap with a 0 for each
/// NULL.
template <typename... Buffers>
ArrowArray make_array(std::size_t rows, const std::vector<std::size_t>& null_rows,
                      std::vector<ArrowArray> children, Buffers... buffers) {
  struct Owner {
    std::vector<std::uint8_t> validity;
    std::vector<ArrowArray> children;
    std::tuple<Buffers...> buffers;
    std::vector<const void*> buffer_list = {};
    std::vector<ArrowArray*> child_list = {};
  };
  auto* owner = new Owner{std::vector<std::uint8_t>(null_rows.empty() ? 0 : rows / 8 + 1, 0xff),
                          std::move(children),
                          {std::move(buffers)...}};
  for (const std::size_t row : null_rows) owner->validity[row / 8] &= ~(1 << row % 8);
  std::apply([&](const auto&... own) { owner->buffer_list = {owner->validity.data(), own.data()...}; },
             owner->buffers);
  for (ArrowArray& child : owner->children) owner->child_list.push_back(&child);
  ArrowArray array{};
  array.length = static_cast<std::int64_t>(rows);
  array.null_count = std::ssize(null_rows);
  array.n_buffers = std::ssize(owner->buffer_list);
  array.buffers = owner->buffer_list.data();
  array.n_children = std::ssize(owner->child_list);
  array.children = owner->child_list.data();
  array.private_data = owner;
  array.release = [](ArrowArray* self) {
    const std::unique_ptr<Owner> released(static_cast<Owner*>(self->private_data));
    for (ArrowArray& child : released->children) {
      if (child.release) child.release(&child);
    }
    self->release = nullptr;
  };
  return array;
}

template <typename T>
ArrowArray number_array(std::vector<T> numbers, const std::vector<std::size_t>& null_rows = {}) {
  const std::size_t rows = numbers.size();
  return make_array(rows, null_rows, {}, std::move(numbers));
}

inline ArrowArray struct_array(std::vector<ArrowArray> fields) {
  const std::size_t rows = fields[0].length;
  return make_array(rows, {}, std::move(fields));
}

/// List i has the elements from offsets[i] up to offsets[i + 1].
inline ArrowArray list_array(std::vector<std::int32_t> offsets, ArrowArray elements) {
  const std::size_t rows = offsets.size() - 1;
  return make_array(rows, {}, {elements}, std::move(offsets));
}

class StringBuilder {
 public:
  template <typename... Parts>
  void add(const Parts&... parts) {
    (bytes_.append(parts), ...);
    offsets_.push_back(static_cast<std::int32_t>(bytes_.size()));
  }

  void add_null() {
    null_rows_.push_back(offsets_.size() - 1);
    add();
  }

  ArrowArray finish() {
    const std::size_t rows = offsets_.size() - 1;
    return make_array(rows, null_rows_, {}, std::move(offsets_), std::move(bytes_));
  }

 private:
  std::vector<std::int32_t> offsets_{0};
  std::string bytes_;
  std::vector<std::size_t> null_rows_;
};
