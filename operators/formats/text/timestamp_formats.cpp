#include "operators/formats/text/timestamp_formats.h"

#include "operators/expression/text_parsing.h"

namespace jaldi {

TimestampFormats::TimestampFormats(const FormatProperties& properties) {
  if (properties.contains("timestamp.formats"))
    throw Error(ErrorCode::kUnsupported, "timestamp.formats is not supported");
}

std::optional<Int128> TimestampFormats::parse(std::string_view text) const {
  if (text.find(':') == std::string_view::npos) return std::nullopt;
  constexpr std::string_view kIsoMinutes = "yyyy-mm-ddThh:mm";
  const bool lacks_seconds = text.size() == kIsoMinutes.size() && text[kIsoMinutes.find('T')] == 'T';
  return lacks_seconds ? parse_timestamp(std::string(text) + ":00") : parse_timestamp(text);
}

}  // namespace jaldi
