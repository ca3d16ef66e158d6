#pragma once

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// The fields of a plain struct, a tuple or a pair, and the names of a struct's.

namespace jaldi::api::detail {

inline constexpr std::size_t kMaxFields = 24;

template <typename T>
concept Tuple = requires { std::tuple_size<T>::value; };

template <typename T>
concept Record = Tuple<T> || (std::is_class_v<T> && std::is_aggregate_v<T>);

template <std::size_t>
struct Anything {
  template <typename T>
  operator T&() const&& {  // NOLINT(google-explicit-constructor)
    __builtin_unreachable();
  }
};

/// The most initialisers that the aggregate T takes, up to one past the limit.
template <typename T, std::size_t... I>
constexpr std::size_t count_fields(std::index_sequence<I...> /*tried*/) {
  if constexpr (sizeof...(I) == 0 || requires { T{Anything<I>{}...}; }) {
    return sizeof...(I);
  } else {
    return count_fields<T>(std::make_index_sequence<sizeof...(I) - 1>());
  }
}

/// A tuple of references to the fields.
template <Tuple T>
constexpr auto fields_of(const T& record) {
  return std::apply([](const auto&... fields) { return std::tie(fields...); }, record);
}

#define JALDI_TIE(count, ...)           \
  if constexpr (kCount == (count)) {    \
    const auto& [__VA_ARGS__] = record; \
    return std::tie(__VA_ARGS__);       \
  }

template <typename T>
constexpr auto fields_of(const T& record) {
  constexpr std::size_t kCount = count_fields<T>(std::make_index_sequence<kMaxFields + 1>());
  static_assert(kCount >= 1 && kCount <= kMaxFields, "a struct needs 1 to 24 fields; a tuple may have more");
  JALDI_TIE(1, a)
  JALDI_TIE(2, a, b)
  JALDI_TIE(3, a, b, c)
  JALDI_TIE(4, a, b, c, d)
  JALDI_TIE(5, a, b, c, d, e)
  JALDI_TIE(6, a, b, c, d, e, f)
  JALDI_TIE(7, a, b, c, d, e, f, g)
  JALDI_TIE(8, a, b, c, d, e, f, g, h)
  JALDI_TIE(9, a, b, c, d, e, f, g, h, i)
  JALDI_TIE(10, a, b, c, d, e, f, g, h, i, j)
  JALDI_TIE(11, a, b, c, d, e, f, g, h, i, j, k)
  JALDI_TIE(12, a, b, c, d, e, f, g, h, i, j, k, l)
  JALDI_TIE(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  JALDI_TIE(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  JALDI_TIE(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  JALDI_TIE(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  JALDI_TIE(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  JALDI_TIE(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  JALDI_TIE(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  JALDI_TIE(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  JALDI_TIE(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  JALDI_TIE(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  JALDI_TIE(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  JALDI_TIE(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
}

#undef JALDI_TIE

template <typename T>
using Fields = decltype(fields_of(std::declval<const T&>()));

template <typename T, std::size_t I>
using FieldType = std::remove_cvref_t<std::tuple_element_t<I, Fields<T>>>;

/// Gives the fields of a T addresses, though no T is ever constructed.
template <typename T>
union Unbuilt {
  constexpr Unbuilt() : nothing() {}
  constexpr ~Unbuilt() {}

  char nothing;
  T value;
};

template <typename T>
inline constexpr Unbuilt<T> kUnbuilt;

template <typename T>
struct Address {
  const T* field;
};

/// GCC and Clang both spell an address as an expression whose last word is the field's name.
template <auto kAddress>
const char* spell() {
  return __PRETTY_FUNCTION__;
}

/// Empty for a tuple's.
template <typename T, std::size_t I>
std::string_view field_name() {
  if constexpr (Tuple<T>) {
    return {};
  } else {
    std::string_view text = spell<Address<FieldType<T, I>>{&std::get<I>(fields_of(kUnbuilt<T>.value))}>();
    text = text.substr(0, text.find_last_not_of(")}]") + 1);
    return text.substr(text.find_last_of(".:") + 1);
  }
}

}  // namespace jaldi::api::detail
