#pragma once

#include <compare>
#include <string>
#include <variant>
#include <vector>

#include "runtime/types/native.h"

namespace jaldi {

/// One value outside a column: a literal, a bound, a partition value. Its Type is kept beside it.
/// Every type with integer storage is an integer here (a DECIMAL unscaled), and FLOAT is a double.
/// An ARRAY or STRUCT is a list of its members, and a MAP a list of (key, value) lists.
class Value {
 public:
  Value() = default;  ///< NULL
  static Value integer(Int128 value) { return Value(value); }
  static Value boolean(bool value) { return integer(value ? 1 : 0); }
  static Value floating(double value) { return Value(value); }
  static Value string(std::string value) { return Value(std::move(value)); }
  static Value list(std::vector<Value> members) { return Value(std::move(members)); }

  [[nodiscard]] bool is_null() const { return content_.index() == 0; }
  [[nodiscard]] Int128 as_integer() const { return std::get<Int128>(content_); }
  [[nodiscard]] double as_floating() const { return std::get<double>(content_); }
  [[nodiscard]] const std::string& as_string() const { return std::get<std::string>(content_); }
  [[nodiscard]] const std::vector<Value>& as_list() const { return std::get<std::vector<Value>>(content_); }

  /// Calls `function` with std::monostate, Int128, double, std::string or the list.
  template <typename Function>
  decltype(auto) visit(Function&& function) const {
    return std::visit(std::forward<Function>(function), content_);
  }

  /// The value as a column holds it. A StringRef borrows from this object.
  template <typename T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_same_v<T, StringRef>) {
      return StringRef(as_string());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(as_floating());
    } else {
      return static_cast<T>(as_integer());
    }
  }

  template <typename T>
  static Value from(const T& native) {
    if constexpr (std::is_same_v<T, StringRef>) {
      return string(std::string(native.view()));
    } else if constexpr (std::is_floating_point_v<T>) {
      return floating(native);
    } else {
      return integer(native);
    }
  }

  /// Orders values of one type as compare_keys does. NULL equals NULL and is smallest.
  std::weak_ordering operator<=>(const Value& other) const;
  bool operator==(const Value& other) const { return (*this <=> other) == 0; }

 private:
  using Content = std::variant<std::monostate, Int128, double, std::string, std::vector<Value>>;
  explicit Value(Content content) : content_(std::move(content)) {}

  Content content_;
};

}  // namespace jaldi
