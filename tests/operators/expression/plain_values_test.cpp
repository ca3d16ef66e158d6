#include "operators/expression/plain_values.h"

#include <cmath>
#include <format>

#include "operators/expression/text_parsing.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"
#include "tests/support/rows.h"
#include "tests/support/simd_targets.h"

namespace jaldi::testing {
namespace {

using enum TypeKind;

std::string random_digits(Random& random, std::size_t count) {
  const std::string_view digits = std::array{"0123456789", "0123456789", "09", "0005"}[random() % 4];
  std::string text;
  while (text.size() < count) text += digits[random() % digits.size()];
  return text;
}

std::string random_number(Random& random) {
  const std::string sign = random() % 3 == 0 ? "-" : "";
  switch (random() % 5) {
    case 0: return sign + random_digits(random, random() % 22);
    case 1: return sign + std::to_string((1ULL << random() % 64) + random() % 3 - 1);
    case 2: return sign + std::format("{}", std::ldexp(static_cast<double>(random()), -40 - random() % 30));
    // Halfway between two floats or two doubles, or next to that.
    case 3: return std::to_string(((random() >> 40 | 1) << random() % 39) + random() % 2);
    default: return sign + random_digits(random, random() % 12) + "." + random_digits(random, random() % 16);
  }
}

std::string random_moment(Random& random) {
  const std::uint64_t year = std::array<std::uint64_t, 4>{random() % 10'000, 1675, 1965, 2260}[random() % 4];
  std::string text = std::format("{:04}-{:02}-{:02}", year + random() % 8, random() % 14, random() % 33);
  if (random() % 3 == 0) return text;
  text += std::format("{}{:02}:{:02}:{:02}", " T"[random() % 2], random() % 25, random() % 62, random() % 62);
  return random() % 2 == 0 ? text : text + "." + random_digits(random, random() % 11);
}

std::string random_text(Random& random) {
  constexpr std::array kWords{"true", "False", "TRUE", "false", "\\N", "-999", ""};
  const std::uint64_t kind = random() % 8;
  std::string text = kind == 0  ? kWords[random() % kWords.size()]
                     : kind < 4 ? random_moment(random)
                                : random_number(random);
  constexpr std::string_view kStrays("/:.,- +Te\xB0\0", 11);
  if (!text.empty() && random() % 5 == 0) text[random() % text.size()] = kStrays[random() % kStrays.size()];
  return text;
}

Value by_full_parser(std::string_view text, const Type& type) {
  if (type.kind() == kTimestamp) return value_or_null(parse_timestamp(text));
  if (type.kind() != kBoolean) return parse_value(text, type);
  const std::string word = to_lower(text);
  return word == "true" || word == "false" ? Value::boolean(word == "true") : Value();
}

Column parsed(const std::vector<Value>& texts, const Type& type, const PlainSpelling& spelling,
              absl::FunctionRef<Value(std::size_t)> parse_row) {
  const Column column = column_of(kString, texts);
  return parse_texts(
      texts.size(), type, spelling, [&](std::size_t row) { return column.values<StringRef>()[row].view(); },
      parse_row);
}

TEST_CASE("plain values are those of the full parsers, with every instruction set") {
  Random random(1);
  const std::vector<Type> types{kBoolean,
                                kTinyInt,
                                kSmallInt,
                                kInt,
                                kBigInt,
                                kFloat,
                                kDouble,
                                kDate,
                                kTimestamp,
                                Type::decimal(2, 2),
                                Type::decimal(9, 2),
                                Type::decimal(18, 0),
                                Type::decimal(18, 9),
                                Type::decimal(30, 3),
                                Type::decimal(38, 25)};
  with_each_simd_target([&] {
    std::vector<Value> texts(6000 + random() % 100);
    for (Value& text : texts) text = Value::string(random_text(random));
    for (const Type& type : types) {
      const auto parse = [&](std::size_t row) { return by_full_parser(texts[row].as_string(), type); };
      const Column values = parsed(texts, type, {.null_text = "-999"}, parse);
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const Value expected = texts[row].as_string() == "-999" ? Value() : parse(row);
        const Value actual = values.value_at(row);
        const bool is_number = type.is_floating() && !expected.is_null();
        if (actual != expected ||
            (is_number && std::signbit(actual.as_floating()) != std::signbit(expected.as_floating())))
          FAIL(texts[row], " as ", type.to_string(), " is ", actual, " instead of ", expected);
      }
    }
  });
}

TEST_CASE("only a zone that is UTC is taken off a timestamp") {
  const std::string moment = "2020-01-02 03:04:05";
  for (const char* mark : {"", "Z", " UTC", "+00", "+00:00"})
    CHECK(without_utc_mark(moment + mark) == moment);
  for (const char* zone : {"+01", "+01:00", "-10:00", ".100"})
    CHECK(without_utc_mark(moment + zone) == moment + zone);
}

TEST_CASE("the spelling says which values are plain") {
  const auto read = [](const char* text, const Type& type, const PlainSpelling& spelling = {}) {
    return parsed({Value::string(text)}, type, spelling, [](std::size_t) { return Value(); }).value_at(0);
  };
  CHECK(read("-1234567890123456789", kBigInt) == Value::integer(-1'234'567'890'123'456'789));
  CHECK(read("007", kInt) == Value::integer(7));
  CHECK(read("007", kInt, {.has_leading_zeros = false}).is_null());
  CHECK(read("0.25", kDouble, {.has_leading_zeros = false}) == Value::floating(0.25));
  CHECK(read("1,5", Type::decimal(5, 2), {.point = ','}) == Value::integer(150));
  CHECK(read("1.5", kDouble, {.point = ','}).is_null());
  CHECK(read("1.5", kDouble, {.point = 0}).is_null());
  CHECK(read("1970-01-02", kDate) == Value::integer(1));
  CHECK(read("1970-01-01T00:00:01.5", kTimestamp) == Value::integer(1'500'000'000));
  CHECK(read("1970-01-01 00:00:01", kTimestamp, {.has_timestamps = false}).is_null());
}

}  // namespace
}  // namespace jaldi::testing
