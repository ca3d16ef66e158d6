// A SerDe for lines such as "city=Pune;who=asha". The property "pair.separator" replaces the semicolon.

#include <algorithm>
#include <optional>
#include <span>

#include "arrays.h"

namespace {

std::span<ArrowSchema*> columns_of(const JaldiCall* call) {
  return {call->schema->children, static_cast<std::size_t>(call->schema->n_children)};
}

bool has_only_strings(const JaldiCall* call) {
  return std::ranges::all_of(columns_of(call),
                             [](auto* column) { return column->format == std::string_view("u"); });
}

char separator_of(const JaldiCall* call) {
  for (const char* const* property = call->properties; *property; property += 2) {
    if (*property == std::string_view("pair.separator")) return *property[1];
  }
  return ';';
}

std::optional<std::string_view> value_in(std::string_view line, char separator, std::string_view key) {
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
    end = std::min(line.find(separator, begin), line.size());
    const std::string_view pair = line.substr(begin, end - begin);
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with('=')) return pair.substr(key.size() + 1);
  }
  return std::nullopt;
}

int parse_lines(JaldiCall* call, const ArrowArray* lines, ArrowArray* rows) {
  if (!has_only_strings(call)) return fail(call, "all columns must be strings");
  const char separator = separator_of(call);
  std::vector<ArrowArray> columns;
  for (const ArrowSchema* column : columns_of(call)) {
    StringBuilder values;
    for (std::int64_t row = 0; row < lines->length; ++row) {
      const auto value = value_in(string_at(*lines, row), separator, column->name);
      value ? values.add(*value) : values.add_null();
    }
    columns.push_back(values.finish());
  }
  *rows = struct_array(std::move(columns));
  return 0;
}

int print_lines(JaldiCall* call, const ArrowArray* rows, ArrowArray* lines) {
  if (!has_only_strings(call)) return fail(call, "all columns must be strings");
  const char separator = separator_of(call);
  StringBuilder printed;
  for (std::int64_t row = 0; row < rows->length; ++row) {
    std::string line;
    for (std::int64_t column = 0; column < rows->n_children; ++column) {
      if (is_null(*rows->children[column], row)) continue;
      const std::string_view value = string_at(*rows->children[column], row);
      if (value.find(separator) != std::string_view::npos) return fail(call, "a value holds the separator");
      if (!line.empty()) line += separator;
      line.append(columns_of(call)[column]->name).append("=").append(value);
    }
    printed.add(line);
  }
  *lines = printed.finish();
  return 0;
}

}  // namespace

const JaldiPlugin* jaldi_plugin() {
  static const JaldiFormat format{
      .name = "org.example.KeyValueSerDe", .parse_lines = parse_lines, .print_lines = print_lines};
  static const JaldiPlugin plugin{.version = JALDI_PLUGIN_VERSION, .formats = &format, .format_count = 1};
  return &plugin;
}
