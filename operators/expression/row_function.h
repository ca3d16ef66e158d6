#pragma once

#include <memory>
#include <string>
#include <utility>

#include "operators/expression/scalar_function.h"
#include "runtime/columns/string_arena.h"

// Runs a plain function for each row. That costs a few nanoseconds a row more than row_kernel.h does, and
// next to nothing to compile, so it suits every function but the very cheapest.

namespace jaldi {

/// The arguments of one row of a call, and the place for its result, which is NULL unless one is given.
class CallRow {
 public:
  [[nodiscard]] std::size_t argument_count() const { return arguments_.size(); }
  [[nodiscard]] const Type& result_type() const { return type_; }
  /// Flat or constant. The row is index().
  [[nodiscard]] const Column& column(std::size_t argument) const { return arguments_[argument].column; }
  [[nodiscard]] std::size_t index() const { return row_; }
  [[nodiscard]] const Type& type(std::size_t argument) const { return column(argument).type(); }
  [[nodiscard]] bool is_null(std::size_t argument) const { return column(argument).is_null(row_); }

  /// Buffer::kPadding bytes can be read past it.
  [[nodiscard]] std::string_view text(std::size_t argument) const {
    return native<StringRef>(argument).view();
  }
  /// Of any type that is held as an integer.
  [[nodiscard]] Int128 wide(std::size_t argument) const;
  [[nodiscard]] std::int64_t integer(std::size_t argument) const {
    return static_cast<std::int64_t>(wide(argument));
  }
  [[nodiscard]] double floating(std::size_t argument) const;

  /// What `make()` gave for the values of `count` arguments from `first`, which it is asked for again only
  /// when they change. A function has two such places for each `first`: one for a `count` above 1.
  template <typename Make>
  auto& prepared(std::size_t first, std::size_t count, const Make& make) {
    using T = decltype(make());
    Prepared& place = prepared_[2 * first + (count > 1)];
    if (!place.is_settled && is_stale(place, first, count)) place.value.reset(new T(make()));
    return *static_cast<T*>(place.value.get());
  }
  /// The same for a T that is made from one text.
  template <typename T>
  T& prepared(std::size_t argument) {
    return prepared(argument, 1, [&] { return T(text(argument)); });
  }

  /// Empty, and for making a text in.
  std::string& buffer() {
    buffer_.clear();
    return buffer_;
  }
  void give_text(std::string_view text);
  /// A piece of the first argument, whose bytes the result then shares.
  void give_piece(std::string_view piece);
  /// Wraps if the result's type is narrower.
  void give_integer(Int128 value);
  void give_floating(double value);
  /// Slow, and the only way to give a nested result. A function that uses it gives no result otherwise.
  void give_value(Value value);

 private:
  friend class RowByRow;
  struct Argument {
    Column column;
    Storage storage;
    const std::byte* values;
    std::size_t row_mask;
  };
  struct Prepared {
    std::shared_ptr<void> value;
    std::string key;
    /// Whether it holds for the rest of the batch.
    bool is_settled = false;
  };

  CallRow(const KernelInput& input, std::vector<Prepared>& prepared);
  template <typename T>
  [[nodiscard]] const T& native(std::size_t argument) const {
    return reinterpret_cast<const T*>(arguments_[argument].values)[row_ & arguments_[argument].row_mask];
  }
  template <typename T>
  void store(const T& value);
  bool is_stale(Prepared& place, std::size_t first, std::size_t count);
  Column finish();

  const Type& type_;
  Storage storage_;
  std::size_t rows_;
  std::size_t row_ = 0;
  std::size_t given_ = 0;
  std::vector<Argument> arguments_;
  std::vector<Prepared>& prepared_;
  FlatParts result_;
  std::byte* values_;
  std::uint64_t* validity_;
  std::vector<Value> values_given_;
  StringArena arena_;
  std::string buffer_;
  bool shares_text_ = false;
};

using RowFunction = void (*)(CallRow& row);

/// If `strict`, the function is not called for a row with a NULL argument.
Kernel row_by_row(RowFunction function, bool strict = true);

}  // namespace jaldi
