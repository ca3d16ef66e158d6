#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/types/native.h"

// Native values to text as Hive writes it, for casts, text files and the screen alike. Each appends to `out`.

namespace jaldi {

/// Of a number from 0 to 99.
inline void write_two_digits(std::uint32_t number, char* out) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
}

void append_integer(std::int64_t value, std::string& out);
/// With zeros in front up to `width`.
void append_padded(std::uint64_t value, std::ptrdiff_t width, std::string& out);

/// As Java prints them: "1.0", "1.0E10", "NaN", "-Infinity".
void append_double(double value, std::string& out);
void append_float(float value, std::string& out);

/// With all `scale` digits of the fraction.
void append_decimal(Int128 unscaled, int scale, std::string& out);

/// Padded with spaces to `length` code points.
void append_char(std::string_view text, int length, std::string& out);

void append_date(std::int32_t days, std::string& out);

/// With only as many digits of a fraction as it needs.
void append_timestamp(Int128 nanos, std::string& out);

void append_year_month_interval(std::int32_t months, std::string& out);
void append_day_time_interval(Int128 nanos, std::string& out);

}  // namespace jaldi
