#include "operators/expression/simd_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/expression/simd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// At most 512 bits, so that a vector never reaches past a Buffer's padding.
template <typename T>
using Tag = hn::CappedTag<T, Buffer::kPadding / sizeof(T)>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
using RowTag = Tag<RowId>;

/// Loads from a flat column, or again and again from one vector of a constant, with the same instructions.
template <typename T>
class Lanes {
 public:
  explicit Lanes(const Column& column)
      : values_(column.is_flat() ? column.values<T>() : repeated_),
        row_mask_(column.is_flat() ? ~std::size_t{0} : 0) {
    if (!column.is_flat()) hn::StoreU(hn::Set(Tag<T>(), *column.base().values<T>()), Tag<T>(), repeated_);
  }
  Lanes(const Lanes&) = delete;

  [[nodiscard]] const T* values() const { return values_; }
  [[nodiscard]] std::size_t row_mask() const { return row_mask_; }

 private:
  T repeated_[Buffer::kPadding / sizeof(T)];
  const T* values_;
  std::size_t row_mask_;
};

/// Small enough to stay in registers while a loop stores to memory.
template <typename T>
struct Loader {
  explicit Loader(const Lanes<T>& lanes) : values(lanes.values()), row_mask(lanes.row_mask()) {}
  HWY_INLINE Vector<T> at(std::size_t row) const { return hn::LoadU(Tag<T>(), values + (row & row_mask)); }
  const T* values;
  std::size_t row_mask;
};

/// Writes the rows for which `test.at(row)`, a mask over T, is set.
template <typename T, typename Test>
HWY_INLINE std::size_t select(std::size_t rows, const Test test, bool inverted, RowId* out) {
  const RowTag tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::uint64_t flip = inverted ? (1ULL << lanes) - 1 : 0;
  auto ids = hn::Iota(tag, 0);
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; row += lanes) {
    std::uint64_t bits = hn::BitsFromMask(Tag<T>(), test.at(row));
    if constexpr (sizeof(T) > sizeof(RowId)) {
      if (HWY_LIKELY(row + lanes / 2 < rows))
        bits |= hn::BitsFromMask(Tag<T>(), test.at(row + lanes / 2)) << (lanes / 2);
    }
    bits ^= flip;
    if (HWY_UNLIKELY(rows - row < lanes)) bits &= (1ULL << (rows - row)) - 1;
    // Compressing in a register and storing is much faster on some CPUs than a compressing store.
    hn::StoreU(hn::CompressBits(ids, reinterpret_cast<const std::uint8_t*>(&bits)), tag, out + count);
    count += hwy::PopCount(bits);
    ids = hn::Add(ids, hn::Set(tag, lanes));
  }
  return count;
}

/// In the order of compare_keys.
template <typename V>
HWY_INLINE auto is_less(V left, V right) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::AndNot(hn::IsNaN(left), hn::Not(hn::Ge(left, right)));
  } else {
    return hn::Lt(left, right);
  }
}

template <typename T>
struct Less {
  Loader<T> left, right;
  HWY_INLINE auto at(std::size_t row) const { return is_less(left.at(row), right.at(row)); }
};

template <typename T>
struct Equal {
  Loader<T> left, right;
  HWY_INLINE auto at(std::size_t row) const {
    const auto same = hn::Eq(left.at(row), right.at(row));
    if constexpr (hwy::IsFloat<T>())
      return hn::Or(same, hn::And(hn::IsNaN(left.at(row)), hn::IsNaN(right.at(row))));
    return same;
  }
};

template <typename T>
struct Outside {
  const T* values;
  T low, high;
  HWY_INLINE auto at(std::size_t row) const {
    const Vector<T> value = hn::LoadU(Tag<T>(), values + row);
    return hn::Or(is_less(value, hn::Set(Tag<T>(), low)), is_less(hn::Set(Tag<T>(), high), value));
  }
};

struct IsZeroByte {
  const std::int8_t* bytes;
  HWY_INLINE auto at(std::size_t row) const {
    const Tag<std::int32_t> tag;
    return hn::Eq(hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::int8_t, decltype(tag)>(), bytes + row)),
                  hn::Zero(tag));
  }
};

template <typename T>
std::size_t select_compared_as(const Column& left, const Column& right, bool equal, bool inverted,
                               RowId* out) {
  const Lanes<T> first(left), second(right);
  if (equal) return select<T>(left.size(), Equal<T>{Loader(first), Loader(second)}, inverted, out);
  return select<T>(left.size(), Less<T>{Loader(first), Loader(second)}, inverted, out);
}

std::size_t select_compared(const Column& left, const Column& right, bool equal, bool inverted, RowId* out) {
  switch (left.storage()) {
    case Storage::kInt32: return select_compared_as<std::int32_t>(left, right, equal, inverted, out);
    case Storage::kInt64: return select_compared_as<std::int64_t>(left, right, equal, inverted, out);
    default: return select_compared_as<double>(left, right, equal, inverted, out);
  }
}

template <typename T>
std::size_t select_between_as(const Column& values, const Column& low, const Column& high, RowId* out) {
  const Outside<T> outside{values.values<T>(), *low.base().values<T>(), *high.base().values<T>()};
  return select<T>(values.size(), outside, true, out);
}

std::size_t select_between(const Column& values, const Column& low, const Column& high, RowId* out) {
  switch (values.storage()) {
    case Storage::kInt32: return select_between_as<std::int32_t>(values, low, high, out);
    case Storage::kInt64: return select_between_as<std::int64_t>(values, low, high, out);
    default: return select_between_as<double>(values, low, high, out);
  }
}

std::size_t select_bytes(const std::int8_t* bytes, std::size_t rows, bool wanted, RowId* out) {
  return select<std::int32_t>(rows, IsZeroByte{bytes}, wanted, out);
}

using Longs = Vector<std::int64_t>;

struct Product {
  HWY_INLINE Longs of(Longs left, Longs right) const { return hn::Mul(left, right); }
};

struct ScaledSum {
  std::int64_t left_factor, right_factor;
  HWY_INLINE Longs of(Longs left, Longs right) const {
    const Tag<std::int64_t> tag;
    if (left_factor == 1 && right_factor == 1) return hn::Add(left, right);
    return hn::Add(hn::Mul(left, hn::Set(tag, left_factor)), hn::Mul(right, hn::Set(tag, right_factor)));
  }
};

HWY_INLINE std::uint64_t largest_lane(Longs magnitudes) {
  const Tag<std::uint64_t> tag;
  return hn::ReduceMax(tag, hn::BitCast(tag, magnitudes));
}

template <typename Operation>
HWY_INLINE Magnitudes combine(const Column& left, const Column& right, const Operation operation,
                              std::int64_t* out) {
  const Tag<std::int64_t> tag;
  const Lanes<std::int64_t> left_lanes(left), right_lanes(right);
  const Loader first(left_lanes), second(right_lanes);
  const std::size_t rows = left.size();
  Longs left_bits = hn::Zero(tag), right_bits = hn::Zero(tag);
  for (std::size_t row = 0; row < rows; row += hn::Lanes(tag)) {
    Longs a = first.at(row), b = second.at(row);
    if (HWY_UNLIKELY(rows - row < hn::Lanes(tag))) {
      a = hn::IfThenElseZero(hn::FirstN(tag, rows - row), a);
      b = hn::IfThenElseZero(hn::FirstN(tag, rows - row), b);
    }
    left_bits = hn::Or(left_bits, hn::Abs(a));
    right_bits = hn::Or(right_bits, hn::Abs(b));
    hn::StoreU(operation.of(a, b), tag, out + row);
  }
  return {largest_lane(left_bits), largest_lane(right_bits)};
}

Magnitudes multiply(const Column& left, const Column& right, std::int64_t* out) {
  return combine(left, right, Product(), out);
}

Magnitudes add_scaled(const Column& left, std::int64_t left_factor, const Column& right,
                      std::int64_t right_factor, std::int64_t* out) {
  return combine(left, right, ScaledSum{left_factor, right_factor}, out);
}

/// Finds the places where a needle's first, middle and last bytes all match.
class Probe {
 public:
  static constexpr std::size_t kPlaces = 64;

  explicit Probe(std::string_view needle)
      : middle_(needle.size() / 2),
        last_(needle.size() - 1),
        bytes_{needle[0], needle[middle_], needle[last_]} {}

  /// A bit for each of the first kPlaces of `places` places from `text`.
  HWY_INLINE std::uint64_t hits(const char* text, std::size_t places) const {
    const Tag<std::int8_t> tag;
    std::uint64_t bits = 0;
    for (std::size_t first = 0; first < kPlaces; first += hn::Lanes(tag)) {
      const auto* at = reinterpret_cast<const std::int8_t*>(text) + first;
      const auto ends = hn::And(hn::Eq(hn::LoadU(tag, at), hn::Set(tag, bytes_[0])),
                                hn::Eq(hn::LoadU(tag, at + last_), hn::Set(tag, bytes_[2])));
      bits |=
          hn::BitsFromMask(tag, hn::And(ends, hn::Eq(hn::LoadU(tag, at + middle_), hn::Set(tag, bytes_[1]))))
          << first;
    }
    return bits & (~0ULL >> (kPlaces - std::min(places, kPlaces)));
  }

 private:
  std::size_t middle_, last_;
  std::array<char, 3> bytes_;
};

std::size_t keep_possible_containers(const StringRef* strings, std::string_view needle, RowId* rows,
                                     std::size_t count) {
  const Probe probe(needle);
  std::size_t kept = 0;
  for (const RowId row : RowIds(rows, count)) {
    const char* text = strings[row].data();
    const std::size_t places = strings[row].size() - needle.size() + 1;
    std::uint64_t hits = probe.hits(text, places);
    for (std::size_t first = Probe::kPlaces; first < places; first += Probe::kPlaces)
      hits |= probe.hits(text + first, places - first);
    rows[kept] = row;
    kept += hits != 0;
  }
  return kept;
}

std::size_t find(std::string_view text, std::string_view needle) {
  if (text.size() < needle.size()) return std::string_view::npos;
  const Probe probe(needle);
  const std::size_t places = text.size() - needle.size() + 1;
  for (std::size_t first = 0; first < places; first += Probe::kPlaces) {
    for (std::uint64_t hits = probe.hits(text.data() + first, places - first); hits != 0; hits &= hits - 1) {
      const std::size_t at = first + hwy::Num0BitsBelowLS1Bit_Nonzero64(hits);
      if (std::memcmp(text.data() + at, needle.data(), needle.size()) == 0) return at;
    }
  }
  return std::string_view::npos;
}

Finder finder() { return find; }

}  // namespace
}  // namespace jaldi::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi::simd {

HWY_EXPORT(select_compared);
HWY_EXPORT(select_between);
HWY_EXPORT(select_bytes);
HWY_EXPORT(multiply);
HWY_EXPORT(add_scaled);
HWY_EXPORT(keep_possible_containers);
HWY_EXPORT(finder);

std::size_t select_compared(const Column& left, const Column& right, bool equal, bool inverted, RowId* out) {
  return HWY_DYNAMIC_DISPATCH(select_compared)(left, right, equal, inverted, out);
}

std::size_t select_between(const Column& values, const Column& low, const Column& high, RowId* out) {
  return HWY_DYNAMIC_DISPATCH(select_between)(values, low, high, out);
}

std::size_t select_bytes(const std::int8_t* bytes, std::size_t rows, bool wanted, RowId* out) {
  return HWY_DYNAMIC_DISPATCH(select_bytes)(bytes, rows, wanted, out);
}

Magnitudes multiply(const Column& left, const Column& right, std::int64_t* out) {
  return HWY_DYNAMIC_DISPATCH(multiply)(left, right, out);
}

Magnitudes add_scaled(const Column& left, std::int64_t left_factor, const Column& right,
                      std::int64_t right_factor, std::int64_t* out) {
  return HWY_DYNAMIC_DISPATCH(add_scaled)(left, left_factor, right, right_factor, out);
}

std::size_t keep_possible_containers(const StringRef* strings, std::string_view needle, RowId* rows,
                                     std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(keep_possible_containers)(strings, needle, rows, count);
}

Finder finder() { return HWY_DYNAMIC_DISPATCH(finder)(); }

}  // namespace jaldi::simd
#endif
