// A table function: words(text) yields each word with its place, from 1.

#include <algorithm>

#include "arrays.h"

static int words(JaldiCall* /*call*/, const ArrowArray* arguments, ArrowArray* results) {
  std::vector<std::int32_t> offsets{0}, places;
  StringBuilder found;
  for (std::int64_t row = 0; row < arguments->length; ++row) {
    const std::string_view text = string_at(*arguments->children[0], row);
    std::int32_t place = 0;
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
      end = std::min(text.find(' ', begin), text.size());
      if (end == begin) continue;
      places.push_back(++place);
      found.add(text.substr(begin, end - begin));
    }
    offsets.push_back(static_cast<std::int32_t>(places.size()));
  }
  *results = list_array(std::move(offsets), struct_array({number_array(std::move(places)), found.finish()}));
  return 0;
}

const JaldiPlugin* jaldi_plugin() {
  static const JaldiFunction function{{"words", "string", "struct<place:int, word:string>"}, words};
  static const JaldiPlugin plugin{
      .version = JALDI_PLUGIN_VERSION, .table_functions = &function, .table_function_count = 1};
  return &plugin;
}
