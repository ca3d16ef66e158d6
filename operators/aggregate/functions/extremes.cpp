// min, max and any_value: functions that keep one of the group's values, which is also their state.

#include <algorithm>
#include <limits>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/functions/one_argument.h"
#include "operators/aggregate/kernels.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/padding.h"

namespace jaldi {
namespace {

enum class Keep { kLeast, kGreatest, kAny };

/// Whether a value that has this order to the kept one takes its place.
constexpr bool replaces(Keep keep, std::weak_ordering order) {
  return keep == Keep::kLeast ? order < 0 : keep == Keep::kGreatest && order > 0;
}

class KeptValue : public Accumulator {
 public:
  KeptValue(Type type, Keep keep) : type_(std::move(type)), keep_(keep) {}

  [[nodiscard]] Type state_type() const final { return type_; }
  void add(const GroupedRows& rows, std::span<const Column> arguments) final { merge(rows, arguments[0]); }

 protected:
  const Type type_;
  const Keep keep_;
};

/// Starts each group from the value that any other replaces, so that rows need no branch.
template <typename T>
class KeptNumber final : public KeptValue {
 public:
  using KeptValue::KeptValue;

  void merge(const GroupedRows& rows, const Column& input) override {
    const Column values = input.storage() == type_.storage() ? input : input.flatten();
    with_values_.note(rows, values);
    kept_.resize(rows.group_count, keep_ == Keep::kGreatest ? least() : greatest());
    if (keep_ == Keep::kGreatest) {
      fold_values<T>(rows, values, kept_.data(),
                     [](T& kept, T value) { kept = is_less(kept, value) ? value : kept; });
    } else {
      fold_values<T>(rows, values, kept_.data(),
                     [](T& kept, T value) { kept = is_less(value, kept) ? value : kept; });
    }
  }

  Column states(GroupRange range) override {
    return Column::flat(type_, range.count,
                        {.values = Buffer::copy_of<T>({&kept_[range.first], range.count}),
                         .validity = with_values_.validity(range)});
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return bytes_of(kept_) + with_values_.allocated_bytes();
  }

 private:
  using Limits = std::numeric_limits<T>;
  static constexpr T least() { return kIsInteger<T> ? Limits::min() : -Limits::infinity(); }
  static constexpr T greatest() { return kIsInteger<T> ? Limits::max() : Limits::quiet_NaN(); }

  static bool is_less(T left, T right) {
    if constexpr (kIsInteger<T>) {
      return left < right;
    } else {
      return !(left >= right) && left == left;
    }
  }

  std::vector<T> kept_;
  GroupsWithValues with_values_;
};

class KeptString final : public KeptValue {
 public:
  using KeptValue::KeptValue;

  void merge(const GroupedRows& rows, const Column& values) override {
    kept_.resize(rows.group_count);
    has_value_.resize(rows.group_count);
    for_each_value<StringRef>(rows, values, [this](GroupId group, const StringRef& value) {
      if (!has_value_[group] || (keep_ != Keep::kAny && replaces(keep_, value <=> kept_[group]))) {
        has_value_[group] = 1;
        assign(kept_[group], value);
      }
    });
  }

  Column states(GroupRange range) override {
    const auto has_value = [&](std::size_t row) { return has_value_[range.first + row] != 0; };
    return Column::flat(type_, range.count,
                        {.values = Buffer::copy_of<StringRef>({&kept_[range.first], range.count}),
                         .validity = validity_from(range.count, has_value),
                         .string_data = arena_.blocks()});
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return bytes_of(kept_, has_value_) + arena_.allocated_bytes();
  }

 private:
  /// Reuses the old bytes where it can: on sorted input every row replaces the one before.
  void assign(StringRef& kept, const StringRef& value) {
    if (value.is_inline() || value.size() > kept.size()) {
      kept = arena_.copy(value);
    } else {
      char* bytes = const_cast<char*>(kept.data());
      std::memcpy(bytes, value.data(), value.size());
      kept = StringRef({bytes, value.size()});
    }
  }

  std::vector<StringRef> kept_;
  std::vector<std::uint8_t> has_value_;
  StringArena arena_;
};

/// Keeps each value as a column of one row.
class KeptNested final : public KeptValue {
 public:
  using KeptValue::KeptValue;

  void merge(const GroupedRows& rows, const Column& values) override {
    kept_.resize(rows.group_count);
    for (RowId row = 0; row < rows.rows; ++row) {
      Column& kept = kept_[rows.groups[row]];
      if (values.is_null(row) || (kept && !replaces(keep_, compare_rows(values, row, kept, 0)))) continue;
      if (kept) value_bytes_ -= size_of(kept);
      ColumnBuilder copy(type_, 1);
      copy.append(values, {&row, 1});
      kept = copy.build();
      value_bytes_ += size_of(kept);
    }
  }

  Column states(GroupRange range) override {
    ColumnBuilder result(type_, range.count);
    for (const Column& kept : std::span(kept_).subspan(range.first, range.count)) {
      kept ? result.append(kept) : result.append_null();
    }
    return result.build();
  }

  [[nodiscard]] std::size_t allocated_bytes() const override { return bytes_of(kept_) + value_bytes_; }

 private:
  static std::size_t size_of(const Column& kept) {
    constexpr std::size_t kColumnOverhead = 512;
    return retained_bytes(kept) + kColumnOverhead;
  }

  std::vector<Column> kept_;
  std::size_t value_bytes_ = 0;
};

/// No value is ever replaced, so all can share one column.
class FirstNested final : public KeptValue {
 public:
  explicit FirstNested(const Type& type) : KeptValue(type, Keep::kAny), builder_(type) {}

  void merge(const GroupedRows& rows, const Column& values) override {
    places_.resize(rows.group_count, kPaddingRow);
    std::vector<RowId> firsts;
    for (RowId row = 0; row < rows.rows; ++row) {
      RowId& place = places_[rows.groups[row]];
      if (place != kPaddingRow || values.is_null(row)) continue;
      place = builder_.size() + firsts.size();
      firsts.push_back(row);
    }
    if (!firsts.empty()) builder_.append(values, firsts);
  }

  Column states(GroupRange range) override {
    if (!values_) values_ = builder_.build();
    return take_padded(values_, RowIds(places_).subspan(range.first, range.count)).flatten();
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return bytes_of(places_) + builder_.allocated_bytes();
  }

 private:
  ColumnBuilder builder_;
  std::vector<RowId> places_;
  Column values_;
};

std::unique_ptr<Accumulator> make_kept_value(const Type& type, Keep keep) {
  if (type.is_nested() && keep == Keep::kAny) return std::make_unique<FirstNested>(type);
  if (type.is_nested()) return std::make_unique<KeptNested>(type, keep);
  return visit_primitive(type.storage(), [&]<typename T>() -> std::unique_ptr<Accumulator> {
    if constexpr (std::is_same_v<T, StringRef>) {
      return std::make_unique<KeptString>(type, keep);
    } else {
      return std::make_unique<KeptNumber<T>>(type, keep);
    }
  });
}

template <Keep kKeep>
std::unique_ptr<Accumulator> make_keeping(std::span<const Type> types) {
  return make_kept_value(types[0], kKeep);
}

bool holds_map(const Type& type) {
  if (type.kind() == TypeKind::kArray) return holds_map(type.element());
  if (type.kind() == TypeKind::kStruct) return std::ranges::any_of(type.fields(), holds_map, &Field::type);
  return type.kind() == TypeKind::kMap;
}

Type bind_any(std::string_view /*name*/, std::vector<Expr>& arguments) { return arguments[0].type(); }

Type bind_ordered(std::string_view name, std::vector<Expr>& arguments) {
  const Type& type = arguments[0].type();
  if (holds_map(type)) {
    throw Error(ErrorCode::kType, std::string(name) + " cannot order values of type " + type.to_string());
  }
  return type;
}

}  // namespace

std::unique_ptr<Accumulator> make_any_value(std::span<const Type> types) {
  return make_keeping<Keep::kAny>(types);
}

AggregateFunctions extreme_functions() {
  return {
      {"min", bind_ordered, {make_keeping<Keep::kLeast>}},
      {"max", bind_ordered, {make_keeping<Keep::kGreatest>}},
      {"any_value", bind_any, {make_any_value}},
  };
}

}  // namespace jaldi
