#include "operators/formats/text/timestamp_formats.h"

#include <utility>

#include "operators/expression/text_parsing.h"
#include "operators/formats/inference/loose_values.h"
#include "operators/formats/properties.h"

namespace jaldi {
namespace {

constexpr std::int64_t kNanosInMilli = 1'000'000;
constexpr std::string_view kIsoMinutes = "yyyy-mm-ddThh:mm";

bool starts_as_iso(std::string_view text) {
  return text.size() >= kIsoMinutes.size() && text[kIsoMinutes.find('-')] == '-' &&
         text[kIsoMinutes.find('T')] == 'T';
}

}  // namespace

TimestampFormats::TimestampFormats(const FormatProperties& properties) {
  const std::string list = text_property(properties, "timestamp.formats", "");
  std::string format;
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (list[at] == ',') {
      add(std::exchange(format, ""));
    } else {
      format += list[list[at] == '\\' && at + 1 < list.size() ? ++at : at];
    }
  }
  add(format);
}

void TimestampFormats::add(const std::string& format) {
  if (format == "millis") {
    takes_millis_ = true;
  } else if (format == "iso8601") {
    takes_iso_instants_ = true;
  } else if (format == "rfc1123") {
    add("[EEE, ]d MMM yyyy HH:mm[:ss] 'GMT'");
    add("[EEE, ]d MMM yyyy HH:mm[:ss] Z");
  } else if (!format.empty()) {
    patterns_.emplace_back(format, DateStyle::kSmart, TimeZone());
  }
}

std::optional<Int128> TimestampFormats::parse(std::string_view text) const {
  if (const auto nanos = parse_as_listed(text))
    return floor_divide<Int128>(*nanos, kNanosInMilli) * kNanosInMilli;
  if (text.find(':') == std::string_view::npos) return std::nullopt;
  const bool lacks_seconds = text.size() == kIsoMinutes.size() && starts_as_iso(text);
  return lacks_seconds ? parse_timestamp(std::string(text) + ":00") : parse_timestamp(text);
}

std::optional<Int128> TimestampFormats::parse_as_listed(std::string_view text) const {
  constexpr int kMostMillisDigits = 16;
  constexpr int kFractionDigits = 9;
  if (const auto scaled = takes_millis_
                              ? parse_decimal(text, kMostMillisDigits + kFractionDigits, kFractionDigits)
                              : std::nullopt) {
    return *scaled / kPowersOfTen[kFractionDigits] * kNanosInMilli;
  }
  if (takes_iso_instants_ && starts_as_iso(text) &&
      text.find_first_of("Z+-", kIsoMinutes.size()) != text.npos) {
    if (const auto moment = read_loose_moment(text, DateOrder::kDayFirst)) return moment->nanos;
  }
  for (const DatePattern& pattern : patterns_) {
    if (const auto nanos = pattern.parse_nanos(text)) return nanos;
  }
  return std::nullopt;
}

}  // namespace jaldi
