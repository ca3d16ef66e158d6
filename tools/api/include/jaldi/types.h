#pragma once

#include <chrono>
#include <concepts>
#include <map>
#include <optional>

#include "jaldi/detail/cells.h"
#include "jaldi/detail/fields.h"

// The C++ types that rows are made of:
//
//   bool, int8_t to int64_t, float, double    BOOLEAN, TINYINT to BIGINT, FLOAT, DOUBLE
//   std::string, std::string_view, Binary     STRING, STRING, BINARY
//   Decimal<P, S>                             DECIMAL(P, S)
//   std::chrono::sys_days, sys_time<D>        DATE, TIMESTAMP
//   std::optional<T>                          a T that may be NULL
//   std::vector<T>, std::map<K, V>            ARRAY, MAP
//   a plain struct                            columns by name; inside another type, a STRUCT
//   std::tuple, std::pair                     columns by position; inside another type, a STRUCT

namespace jaldi::api {

template <int kPrecision, int kScale>
struct Decimal {
  /// The number times 10 to the power of kScale.
  std::conditional_t<(kPrecision <= 18), std::int64_t, detail::Int128> unscaled = 0;

  auto operator<=>(const Decimal&) const = default;
};

struct Binary {
  std::string bytes;

  auto operator<=>(const Binary&) const = default;
};

namespace detail {

/// Has shape(), read(cells, row) for a row that is not NULL, and write(slots, row, value).
template <typename T>
struct Codec {
  static_assert(Record<T>, "this type cannot be a column; jaldi/types.h lists those that can");
  static constexpr auto kFields = std::make_index_sequence<std::tuple_size_v<Fields<T>>>();

  static Shape shape() {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      Shape record{Shape::Kind::kRecord, {}, {Codec<FieldType<T, I>>::shape()...}};
      ((record.members[I].name = field_name<T, I>()), ...);
      return record;
    }(kFields);
  }
  static T read(const Cells& cells, std::size_t row);
  static void write(Slots& slots, std::size_t row, const T& record) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (Codec<FieldType<T, I>>::write(slots.member(I), row, std::get<I>(fields_of(record))), ...);
    }(kFields);
  }
};

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T>
inline T read_value(const Cells& cells, std::size_t row) {
  if (cells.is_null(row)) {
    if constexpr (kIsOptional<T>) return std::nullopt;
    cells.refuse_null();
  }
  return Codec<T>::read(cells, row);
}

template <typename T>
inline T Codec<T>::read(const Cells& cells, std::size_t row) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return T{read_value<FieldType<T, I>>(cells.members[I], row)...};
  }(kFields);
}

template <typename T>
concept Number = std::same_as<T, bool> || std::same_as<T, float> || std::same_as<T, double> ||
                 (std::signed_integral<T> && !std::same_as<T, char> && sizeof(T) <= 8);

template <Number T>
struct Codec<T> {
  static Shape shape() {
    if (std::same_as<T, bool>) return {.type = "boolean"};
    if (std::floating_point<T>) return {.type = sizeof(T) == 4 ? "float" : "double"};
    if (sizeof(T) <= 2) return {.type = sizeof(T) == 1 ? "tinyint" : "smallint"};
    return {.type = sizeof(T) == 4 ? "int" : "bigint"};
  }
  static T read(const Cells& cells, std::size_t row) { return cells.at<T>(row); }
  static void write(Slots& slots, std::size_t row, T value) { slots.set(row, value); }
};

template <typename T>
  requires std::same_as<T, std::string> || std::same_as<T, std::string_view>
struct Codec<T> {
  static Shape shape() { return {.type = "string", .borrows = std::same_as<T, std::string_view>}; }
  static T read(const Cells& cells, std::size_t row) { return T(cells.text_at(row)); }
  static void write(Slots& slots, std::size_t row, std::string_view value) { slots.set_text(row, value); }
};

template <>
struct Codec<Binary> {
  static Shape shape() { return {.type = "binary"}; }
  static Binary read(const Cells& cells, std::size_t row) { return {std::string(cells.text_at(row))}; }
  static void write(Slots& slots, std::size_t row, const Binary& value) { slots.set_text(row, value.bytes); }
};

template <int kPrecision, int kScale>
struct Codec<Decimal<kPrecision, kScale>> {
  using T = Decimal<kPrecision, kScale>;

  static Shape shape() {
    return {.type = "decimal(" + std::to_string(kPrecision) + "," + std::to_string(kScale) + ")"};
  }
  static T read(const Cells& cells, std::size_t row) { return {cells.at<decltype(T::unscaled)>(row)}; }
  static void write(Slots& slots, std::size_t row, T value) { slots.set(row, value.unscaled); }
};

template <>
struct Codec<std::chrono::sys_days> {
  using T = std::chrono::sys_days;

  static Shape shape() { return {.type = "date"}; }
  static T read(const Cells& cells, std::size_t row) { return T(T::duration(cells.at<std::int32_t>(row))); }
  static void write(Slots& slots, std::size_t row, T value) {
    slots.set(row, static_cast<std::int32_t>(value.time_since_epoch().count()));
  }
};

/// Reading rounds down to the clock's tick.
template <typename Duration>
struct Codec<std::chrono::sys_time<Duration>> {
  using T = std::chrono::sys_time<Duration>;
  static constexpr Int128 kTick = std::chrono::nanoseconds(Duration(1)).count();

  static Shape shape() { return {.type = "timestamp"}; }
  static T read(const Cells& cells, std::size_t row) {
    const Int128 nanos = cells.at<Int128>(row);
    const Int128 ticks = nanos / kTick - (nanos % kTick < 0 ? 1 : 0);
    if (ticks != static_cast<typename T::rep>(ticks)) cells.refuse_range();
    return T(Duration(static_cast<typename T::rep>(ticks)));
  }
  static void write(Slots& slots, std::size_t row, T value) {
    slots.set(row, kTick * value.time_since_epoch().count());
  }
};

template <typename T>
struct Codec<std::optional<T>> {
  static Shape shape() {
    Shape shape = Codec<T>::shape();
    shape.is_optional = true;
    return shape;
  }
  static std::optional<T> read(const Cells& cells, std::size_t row) { return Codec<T>::read(cells, row); }
  static void write(Slots& slots, std::size_t row, const std::optional<T>& value) {
    value ? Codec<T>::write(slots, row, *value) : slots.set_null(row);
  }
};

template <typename List, Shape::Kind kKind>
struct ListCodec {
  using Element = typename List::value_type;

  static Shape shape() { return {kKind, {}, {Codec<Element>::shape()}}; }
  static List read(const Cells& cells, std::size_t row) {
    List list;
    const Range range = cells.at<Range>(row);
    for (std::size_t i = 0; i < range.size; ++i) {
      list.insert(list.end(), read_value<Element>(cells.members[0], range.offset + i));
    }
    return list;
  }
  static void write(Slots& slots, std::size_t row, const List& list) {
    std::size_t next = slots.set_list(row, list.size());
    for (const auto& element : list) Codec<Element>::write(slots.member(0), next++, element);
  }
};

template <typename T>
struct Codec<std::vector<T>> : ListCodec<std::vector<T>, Shape::Kind::kArray> {};

template <typename Key, typename Value>
struct Codec<std::map<Key, Value>> : ListCodec<std::map<Key, Value>, Shape::Kind::kMap> {};

template <typename T>
const Shape& shape_of() {
  static const Shape shape = Codec<T>::shape();
  return shape;
}

}  // namespace detail
}  // namespace jaldi::api
