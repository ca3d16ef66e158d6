#include "operators/formats/format.h"

#include <algorithm>

#include "runtime/error.h"

namespace jaldi {

Schema Format::infer_schema(std::unique_ptr<InputFile> file) const {
  throw Error(ErrorCode::kInvalid,
              "the text file '" + file->path() + "' does not record its columns: declare them");
}

Schema Format::infer_table(FileSystem& files, std::span<const FileStatus> data,
                           FormatProperties& /*properties*/) const {
  const auto filled = std::ranges::find_if(data, [](const FileStatus& file) { return file.size > 0; });
  return infer_schema(files.open((filled == data.end() ? data.front() : *filled).path));
}

const Format& find_format(std::string_view name) {
  if (name == "parquet") return parquet_format();
  if (name == "orc") return orc_format();
  if (name == "text") return text_format();
  throw Error(ErrorCode::kUnsupported,
              "unknown file format '" + std::string(name) + "'; the formats are parquet, orc and text");
}

}  // namespace jaldi
