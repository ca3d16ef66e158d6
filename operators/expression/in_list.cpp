#include "operators/expression/in_list.h"

#include <bit>

#include "operators/expression/comparison.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

template <typename T>
bool are_equal(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) return compare_keys(left, right) == 0;
  return left == right;
}

class InKernel {
 public:
  explicit InKernel(const Expr& call) {
    std::vector<Value> values;
    for (const Expr& literal : std::span(call.arguments()).subspan(1)) {
      has_null_ |= literal.value().is_null();
      if (!literal.value().is_null()) values.push_back(literal.value());
    }
    members_ = column_of(call.arguments()[0].type(), values);
    if (values.size() > kMaxScanned) visit_primitive(members_.storage(), [&]<typename T>() { index<T>(); });
  }

  Column operator()(const KernelInput& input) const {
    const Column values = input.arguments[0].flatten();
    FlatParts result{.values = Buffer::zeroed(input.rows), .validity = values.parts().validity};
    auto* found = result.values.data<std::int8_t>();
    visit_primitive(members_.storage(),
                    [&]<typename T>() { look_up(values.values<T>(), input.rows, found); });
    if (has_null_) {
      result.validity =
          make_bitmap_from(input.rows, [&](std::size_t row) { return found[row] && !values.is_null(row); });
    }
    return Column::flat(TypeKind::kBoolean, input.rows, std::move(result));
  }

 private:
  /// Up to here, a pass over the rows for each member beats hashing.
  static constexpr std::size_t kMaxScanned = 8;
  static constexpr RowId kFree = ~RowId{0};

  /// The slot that holds `value`, or else the free one where it belongs.
  template <typename T>
  [[nodiscard]] std::size_t slot_of(const T& value, const T* members) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash_key(value) & mask;
    while (slots_[slot] != kFree && !are_equal(members[slots_[slot]], value)) slot = (slot + 1) & mask;
    return slot;
  }

  template <typename T>
  void index() {
    slots_.assign(std::bit_ceil(members_.size() * 4), kFree);
    const T* members = members_.values<T>();
    for (RowId i = 0; i < members_.size(); ++i) slots_[slot_of(members[i], members)] = i;
  }

  template <typename T>
  void look_up(const T* values, std::size_t rows, std::int8_t* __restrict found) const {
    const T* members = members_.values<T>();
    if (!slots_.empty()) {
      for (std::size_t row = 0; row < rows; ++row)
        found[row] = slots_[slot_of(values[row], members)] != kFree;
      return;
    }
    for (const T member : std::span(members, members_.size())) {
      if constexpr (std::is_same_v<T, StringRef>) {
        if (member.is_inline()) {
          for (std::size_t row = 0; row < rows; ++row) found[row] |= equals_inline(values[row], member);
          continue;
        }
      }
      for (std::size_t row = 0; row < rows; ++row) found[row] |= are_equal(values[row], member);
    }
  }

  Column members_;
  bool has_null_ = false;
  std::vector<RowId> slots_;
};

}  // namespace

bool is_in_constants(const Expr& call) {
  return call.is_call(calls::kIn) && !call.arguments()[0].type().is_nested() &&
         std::ranges::all_of(std::span(call.arguments()).subspan(1), &Expr::is_literal);
}

Kernel make_in_kernel(const Expr& call) { return InKernel(call); }

}  // namespace jaldi
