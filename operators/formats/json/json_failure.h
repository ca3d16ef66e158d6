#pragma once

#include "operators/formats/text/text_blocks.h"
#include "operators/functions/json/json_scanner.h"

namespace jaldi {

/// Such as "this is not JSON: expected ':' at 'x'".
inline std::string describe_failure(const JsonScanner& scanner) {
  const std::string_view rest(scanner.failure(), scanner.end());
  const bool ends_line = rest.empty() || rest[0] == '\n' || rest[0] == '\r';
  return std::string("this is not JSON: expected ") + scanner.expected() + " at " +
         (ends_line ? "the end of the line" : quoted_excerpt(rest));
}

}  // namespace jaldi
