#include "operators/formats/inference/type_evidence.h"

#include "operators/expression/text_parsing.h"

namespace jaldi {
namespace {

enum Trait : unsigned {
  kBoolean = 1 << 0,
  // A number if the decimal mark is a point, and if it is a comma.
  kByPoint = 1 << 1,
  kByComma = 1 << 2,
  kWholeByPoint = 1 << 3,
  kWholeByComma = 1 << 4,
  kFitsBigInt = 1 << 5,
  kFitsDecimal = 1 << 6,
  kDayFirst = 1 << 7,
  kMonthFirst = 1 << 8,

  kValue = 1 << 9,
  kUsualNumber = 1 << 10,
  kHasTime = 1 << 11,
  // Such as "1.234" and "1,234".
  kAmbiguousPoint = 1 << 12,
  kAmbiguousComma = 1 << 13,

  kNumber = kByPoint | kByComma,
  kMoment = kDayFirst | kMonthFirst,
  kFits = kFitsBigInt | kFitsDecimal,
};

/// A date or a timestamp with all its digits, which needs no closer look.
bool has_iso_layout(std::string_view text) {
  constexpr std::string_view kLayout = "0000-00-00 00:00:00";
  const auto fits = [](char byte, char wanted) { return is_digit(byte) == is_digit(wanted); };
  const std::size_t size = text.size() < kLayout.size() ? kLayout.find(' ') : kLayout.size();
  return text.size() >= size && text[0] != '0' && (text.size() == size || size == kLayout.size()) &&
         std::ranges::equal(text.substr(0, size), kLayout.substr(0, size), fits);
}

unsigned traits_of(const std::optional<LooseNumber>& number, unsigned reading, unsigned whole) {
  if (!number || number->is_code) return 0;
  const unsigned traits = reading | (number->is_unusual ? 0U : kUsualNumber);
  if (!number->is_whole) return traits;
  return traits | whole | (parse_integer(number->plain) ? kFitsBigInt : 0U) |
         (parse_decimal(number->plain, Type::kMaxPrecision, 0) ? kFitsDecimal : 0U);
}

}  // namespace

TypeEvidence TypeEvidence::of_strings() {
  TypeEvidence evidence;
  evidence.all_ = kMoment;
  return evidence;
}

void TypeEvidence::add(std::string_view text) {
  unsigned traits = kValue;
  if ((all_ & kBoolean) != 0 && read_loose_boolean(text)) traits |= kBoolean;
  if ((all_ & kNumber) != 0) traits |= number_traits(text);
  if ((all_ & kMoment) != 0) traits |= moment_traits(text);
  all_ &= traits;
  any_ |= traits;
}

unsigned TypeEvidence::number_traits(std::string_view text) const {
  // The usual numbers need no closer look.
  constexpr std::size_t kLongestUsual = 15;
  if (text.size() <= kLongestUsual && is_digit(text[0]) &&
      (text[0] != '0' || text.size() == 1 || text[1] == '.')) {
    const auto others = text.size() - std::ranges::count_if(text, is_digit);
    if (others == 0) return kNumber | kWholeByPoint | kWholeByComma | kFits | kUsualNumber;
    if (others == 1 && (all_ & kByComma) == 0 && text.find('.') != text.npos) return kByPoint | kUsualNumber;
  }
  const auto by_point = read_loose_number(text, '.');
  const auto by_comma = read_loose_number(text, ',');
  const unsigned traits =
      traits_of(by_point, kByPoint, kWholeByPoint) | traits_of(by_comma, kByComma, kWholeByComma);
  if (!by_point || !by_comma || by_point->plain == by_comma->plain) return traits;
  return traits | (by_point->is_whole ? kAmbiguousComma : kAmbiguousPoint);
}

unsigned TypeEvidence::moment_traits(std::string_view text) {
  constexpr std::size_t kDateSize = 10;
  if (has_iso_layout(text) && parse_timestamp(text))
    return kMoment | (text.size() > kDateSize ? kHasTime : 0U);
  unsigned traits = 0;
  for (const auto& [order, trait] :
       {std::pair(DateOrder::kDayFirst, kDayFirst), {DateOrder::kMonthFirst, kMonthFirst}}) {
    if (const auto moment = read_loose_moment(text, order))
      traits |= trait | (moment->has_time ? kHasTime : 0U);
  }
  return traits;
}

void TypeEvidence::merge(const TypeEvidence& other) {
  all_ &= other.all_;
  any_ |= other.any_;
}

bool TypeEvidence::is_empty() const { return any_ == 0; }

bool TypeEvidence::is_typed() const {
  return !is_empty() && ((all_ & (kBoolean | kMoment)) | number_readings()) != 0;
}

unsigned TypeEvidence::number_readings() const { return (any_ & kUsualNumber) != 0 ? all_ & kNumber : 0; }

Type TypeEvidence::type(const Conventions& conventions) const {
  if (is_empty()) return TypeKind::kString;
  if ((all_ & kBoolean) != 0) return TypeKind::kBoolean;
  const char mark = conventions.decimal_mark;
  if (const unsigned readings = number_readings() & (mark == '.'   ? kByPoint
                                                     : mark == ',' ? kByComma
                                                                   : kNumber)) {
    const unsigned whole =
        ((readings & kByPoint) != 0 ? kWholeByPoint : 0U) | ((readings & kByComma) != 0 ? kWholeByComma : 0U);
    if ((all_ & whole) != whole) return TypeKind::kDouble;
    if ((all_ & kFitsBigInt) != 0) return TypeKind::kBigInt;
    return (all_ & kFitsDecimal) != 0 ? Type::decimal(Type::kMaxPrecision, 0) : TypeKind::kString;
  }
  const DateOrder order = conventions.date_order;
  const unsigned orders = order == DateOrder::kDayFirst     ? kDayFirst
                          : order == DateOrder::kMonthFirst ? kMonthFirst
                                                            : kMoment;
  if ((all_ & orders) == 0) return TypeKind::kString;
  return (any_ & kHasTime) != 0 ? TypeKind::kTimestamp : TypeKind::kDate;
}

void TypeEvidence::settle(std::span<const TypeEvidence> columns, bool expects_commas,
                          Conventions& conventions) {
  unsigned proved = 0;
  unsigned doubts = 0;
  for (const TypeEvidence& column : columns) {
    const unsigned marks = column.number_readings();
    const unsigned orders = column.all_ & kMoment;
    proved |= (marks == kNumber ? 0 : marks) | (orders == kMoment ? 0 : orders);
    if (marks == kNumber) doubts |= column.any_ & (kAmbiguousPoint | kAmbiguousComma);
  }
  if (conventions.date_order == DateOrder::kUnknown && std::has_single_bit(proved & kMoment)) {
    conventions.date_order = (proved & kDayFirst) != 0 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  if (conventions.decimal_mark != 0) return;
  const unsigned marks = proved & kNumber;
  if (marks == kNumber) {
    conventions.decimal_mark = expects_commas ? ',' : '.';
  } else if (marks == kByComma) {
    // Elsewhere "1,2" may as well be a list, which must not turn 1.234 into 1234.
    if (expects_commas || (doubts & kAmbiguousPoint) == 0) conventions.decimal_mark = ',';
  } else if (marks == kByPoint || (doubts == kAmbiguousPoint && !expects_commas)) {
    conventions.decimal_mark = '.';
  }
}

}  // namespace jaldi
