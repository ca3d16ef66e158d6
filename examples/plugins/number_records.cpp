// A binary file format: a row is its BIGINT columns, eight bytes each.

#include <algorithm>

#include "arrays.h"

namespace {

bool has_only_bigints(const ArrowSchema& schema) {
  return std::all_of(schema.children, schema.children + schema.n_children,
                     [](const ArrowSchema* column) { return column->format == std::string_view("l"); });
}

int read_file(JaldiCall* call, const JaldiFile* file, ArrowArray* rows) {
  constexpr std::uint64_t kRowsAtOnce = 4096;
  if (!has_only_bigints(*call->schema)) return fail(call, "all columns must be BIGINT");
  const std::size_t width = call->schema->n_children, row_bytes = width * sizeof(std::int64_t);
  if (file->size % row_bytes != 0) return fail(call, "the file ends inside a row");
  auto& position = state_of<std::uint64_t>(call);
  const std::size_t count = std::min(kRowsAtOnce, (file->size - position) / row_bytes);
  if (count == 0) return 0;
  std::vector<std::int64_t> records(count * width);
  if (file->read_at(file, position, count * row_bytes, records.data()) != 0) return 1;
  position += count * row_bytes;
  std::vector<ArrowArray> columns;
  for (std::size_t column = 0; column < width; ++column) {
    std::vector<std::int64_t> numbers(count);
    for (std::size_t row = 0; row < count; ++row) numbers[row] = records[row * width + column];
    columns.push_back(number_array(std::move(numbers)));
  }
  *rows = struct_array(std::move(columns));
  return 0;
}

int write_file(JaldiCall* call, const JaldiFile* file, const ArrowArray* rows) {
  if (!has_only_bigints(*call->schema)) return fail(call, "all columns must be BIGINT");
  if (!rows) return 0;
  std::vector<std::int64_t> records(rows->length * rows->n_children);
  for (std::int64_t column = 0; column < rows->n_children; ++column) {
    if (rows->children[column]->null_count != 0) return fail(call, "it cannot hold a NULL");
    for (std::int64_t row = 0; row < rows->length; ++row)
      records[row * rows->n_children + column] = numbers_of<std::int64_t>(*rows->children[column])[row];
  }
  return file->append(file, records.data(), records.size() * sizeof(std::int64_t));
}

}  // namespace

const JaldiPlugin* jaldi_plugin() {
  static const JaldiFormat format{
      .name = "org.example.NumberRecords", .read_file = read_file, .write_file = write_file};
  static const JaldiPlugin plugin{.version = JALDI_PLUGIN_VERSION, .formats = &format, .format_count = 1};
  return &plugin;
}
