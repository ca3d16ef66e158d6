#include "operators/functions/text/decimal_digits.h"

#include <charconv>
#include <cmath>
#include <utility>

#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"

namespace jaldi {
namespace {

/// Whether a double lies below, at or above its shortest digits, which end in a 5.
std::strong_ordering compare_to_shortest(double value, std::size_t shortest_size) {
  constexpr int kEveryDigit = 770;
  std::array<char, kEveryDigit + 16> room;
  const char* end =
      std::to_chars(room.begin(), room.end(), std::abs(value), std::chars_format::scientific, kEveryDigit)
          .ptr;
  std::string digits(room.cbegin(), std::find(room.cbegin(), end, 'e'));
  digits.erase(1, 1).erase(digits.find_last_not_of('0') + 1);
  return std::string_view(digits).substr(shortest_size - 1) <=> "5";
}

}  // namespace

DecimalDigits::DecimalDigits(Decimal value) : negative_(value.unscaled < 0) {
  append_decimal(static_cast<Int128>(magnitude_of(value.unscaled)), 0, digits_);
  point_ = static_cast<int>(digits_.size()) - value.scale;
  cut(static_cast<int>(digits_.size()), false);
}

DecimalDigits::DecimalDigits(double value) : negative_(std::signbit(value)), source_(value) {
  std::array<char, 32> room;
  const std::string_view text(
      room.data(),
      std::to_chars(room.begin(), room.end(), std::abs(value), std::chars_format::scientific).ptr);
  const std::size_t e = text.find('e');
  digits_.assign(text.substr(0, e)).erase(1, 1);
  point_ = *parse_integer<int>(text.substr(e + 1)) + 1;
  cut(static_cast<int>(digits_.size()), false);
}

int DecimalDigits::fraction_digits() const {
  return is_zero() ? 0 : std::max(static_cast<int>(digits_.size()) - point_, 0);
}

char DecimalDigits::digit(int index) const {
  return index >= 0 && std::cmp_less(index, digits_.size()) ? digits_[index] : '0';
}

void DecimalDigits::cut(int kept, bool up) {
  digits_.resize(std::clamp<std::ptrdiff_t>(kept, 0, std::ssize(digits_)));
  digits_.erase(digits_.find_last_not_of(up ? '9' : '0') + 1);
  if (!up) return;
  if (!digits_.empty()) return void(++digits_.back());
  digits_ = "1";
  ++point_;
}

void DecimalDigits::round_half_up(int places) { cut(point_ + places, digit(point_ + places) >= '5'); }

void DecimalDigits::round_half_even(int places) {
  const int kept = point_ + places;
  if (digit(kept) != '5' || std::ssize(digits_) != kept + 1) return round_half_up(places);
  const auto side = source_ == 0 ? std::strong_ordering::equal : compare_to_shortest(source_, digits_.size());
  cut(kept, side > 0 || (side == 0 && digit(kept - 1) % 2 == 1));
}

void DecimalDigits::append_whole(int least, int group, std::string& out) const {
  for (int left = std::max(is_zero() ? 0 : point_, least); left > 0; --left) {
    out += digit(point_ - left);
    if (group > 0 && left > 1 && (left - 1) % group == 0) out += ',';
  }
}

void DecimalDigits::append_fraction(int places, std::string& out) const {
  for (int i = 0; i < places; ++i) out += digit(point_ + i);
}

}  // namespace jaldi
