#include "operators/formats/orc/orc_tally.h"

#include "operators/expression/text_printing.h"
#include "operators/formats/orc/byte_window.h"
#include "operators/formats/orc/orc_spec.h"

namespace jaldi {
namespace {

namespace field = orc_spec::statistics;

/// `number` is kMinimum or kMaximum.
void add_bound(const Type& type, int number, const Value& bound, ProtoBuilder& typed) {
  if (type.is_floating()) {
    typed.floating(number, bound.as_floating());
  } else if (type.is_text()) {
    typed.bytes(number, bound.as_string());
  } else if (type.kind() == TypeKind::kDecimal) {
    std::string text;
    append_decimal(bound.as_integer(), type.scale(), text);
    typed.bytes(number, text);
  } else if (type.storage() == Storage::kInt128) {
    // The fields after those in local time have milliseconds in UTC, and then one more than the rest.
    constexpr int kNanosPerMilli = 1'000'000;
    const Int128 rest = (bound.as_integer() % kNanosPerMilli + kNanosPerMilli) % kNanosPerMilli;
    typed.integer(number + 2, zigzag<std::uint64_t>((bound.as_integer() - rest) / kNanosPerMilli));
    typed.integer(number + 4, rest + 1);
  } else {
    typed.integer(number, zigzag(bound.as<std::uint64_t>()));
  }
}

int field_for(const Type& type) {
  if (type.is_integer()) return field::kIntegers;
  if (type.is_floating()) return field::kDoubles;
  if (type.is_text()) return field::kStrings;
  switch (type.kind()) {
    case TypeKind::kBoolean: return field::kBooleans;
    case TypeKind::kDecimal: return field::kDecimals;
    case TypeKind::kDate: return field::kDates;
    case TypeKind::kBinary: return field::kBinaries;
    default: return field::kTimestamps;
  }
}

}  // namespace

void OrcTally::include(const OrcTally& other) {
  values += other.values;
  has_null |= other.has_null;
  bounds.include(other.bounds);
  sum += other.sum;
  total += other.total;
}

ProtoBuilder OrcTally::message(const Type& type) const {
  ProtoBuilder typed;
  if (type.kind() == TypeKind::kBoolean) {
    typed.integers(field::kTotal, std::array{total});
  } else if (type.kind() == TypeKind::kBinary) {
    typed.integer(field::kTotal, zigzag(total));
  } else if (!bounds.min.is_null()) {
    add_bound(type, field::kMinimum, bounds.min, typed);
    add_bound(type, field::kMaximum, bounds.max, typed);
  }
  if (type.is_floating()) typed.floating(field::kSum, sum);
  if (type.is_text()) typed.integer(field::kSum, zigzag(total));
  ProtoBuilder statistics;
  statistics.integer(field::kValues, values);
  if (!type.is_nested()) statistics.message(field_for(type), typed);
  statistics.integer(field::kHasNull, has_null);
  return statistics;
}

}  // namespace jaldi
