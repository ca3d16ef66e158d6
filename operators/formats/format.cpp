#include "operators/formats/format.h"

#include "runtime/error.h"

namespace jaldi {

const Format& find_format(std::string_view name) {
  if (name == "parquet") return parquet_format();
  if (name == "orc") return orc_format();
  if (name == "text") return text_format();
  throw Error(ErrorCode::kUnsupported,
              "unknown file format '" + std::string(name) + "'; the formats are parquet, orc and text");
}

}  // namespace jaldi
