#include "operators/formats/csv/csv_file.h"

#include <absl/strings/str_split.h>

#include "operators/formats/conform.h"
#include "operators/formats/properties.h"
#include "operators/formats/text/field_columns.h"
#include "operators/formats/text/line_file.h"
#include "operators/formats/text/line_finder.h"
#include "operators/formats/text/mark_finder.h"
#include "operators/formats/text/quick_values.h"
#include "runtime/text.h"

namespace jaldi {

using Line = LineReader::Line;

class CsvFile::Reader final : public LineSplitReader {
 public:
  Reader(const CsvFile& file, ByteRange range, bool reads_all_columns)
      : LineSplitReader(file.lines_of(range, TextBlocks::kUsualBytes)),
        file_(file),
        layout_(file.layout_),
        ends_file_(range.end == file.body().end),
        checks_spare_fields_(reads_all_columns && file.conventions_.is_inferred &&
                             !file.spare_fields_.empty()) {}

  Column read(std::size_t column, RowIds rows) override {
    const auto& [name, type] = file_.declared_[column];
    const std::span<TextRange> fields = locate(file_.fields_[column], rows);
    drop_stated_nulls(fields);
    if (type.storage() == Storage::kString) return conform(strings(fields), type);
    const LooseParser parser(file_.conventions_, blocks(), name);
    const QuotedSpelling spelling{
        .plain = {.point = file_.conventions_.decimal_mark, .has_leading_zeros = !parser.is_guessed()},
        .quote = layout_.syntax.quote,
        .ignores_utc_mark = true};
    return convert_values(blocks().buffer(), fields, type, spelling, [&](std::string_view field) {
      const std::string_view text = trim(layout_.content_of(field));
      return text.empty() || spells_null(text) ? Value() : parser.parse(text, type);
    });
  }

 private:
  [[nodiscard]] const TextBlocks& blocks() const { return reader().blocks(); }

  void drop_stated_nulls(std::span<TextRange> fields) const {
    if (file_.null_texts_.empty()) return;
    for (TextRange& field : fields) {
      if (field.size == TextRange::kMissing) continue;
      if (file_.is_stated_null(trim(layout_.content_of(blocks().text().substr(field.begin, field.size)))))
        field = {};
    }
  }

  [[nodiscard]] Column strings(TextRanges fields) const {
    const char quote = layout_.syntax.quote;
    const bool has_quotes = layout_.syntax.quoting != LineSyntax::Quoting::kNone;
    const bool are_all_plain = reader().has_plain_quotes() && has_quotes && !layout_.is_spaced;
    const auto is_plain = [&](std::string_view field) {
      const bool is_quoted = has_quotes && field.size() >= 2 && field[0] == quote && field.back() == quote;
      if (is_quoted && !layout_.syntax.escape) field = field.substr(1, field.size() - 2);
      return !layout_.is_spaced && field.find(quote) == field.npos;
    };
    const auto parse = [&](std::string_view field, StringArena& arena) -> std::optional<StringRef> {
      const std::string_view content = layout_.content_of(field);
      if (content.empty()) return std::nullopt;
      if (const auto value = undouble(field, arena)) return value;
      const bool has_escapes = content.find(quote) != content.npos || layout_.syntax.escape;
      return has_escapes ? arena.copy(layout_.value_of(field)) : StringRef(content);
    };
    return convert_strings(blocks().buffer(), fields, TypeKind::kString, {quote, ""}, are_all_plain, is_plain,
                           parse);
  }

  /// The usual field that is not plain: in quotes, with those inside it doubled.
  [[nodiscard]] std::optional<StringRef> undouble(std::string_view field, StringArena& arena) const {
    const char quote = layout_.syntax.quote;
    if (layout_.syntax.escape || layout_.syntax.quoting == LineSyntax::Quoting::kNone || field[0] != quote)
      return std::nullopt;
    char* const value = arena.allocate(field.size());
    char* next = value;
    field.remove_prefix(1);
    for (std::size_t at = 0; (at = field.find(quote)) != field.npos; field.remove_prefix(at + 2)) {
      next += field.copy(next, at + 1);
      if (at + 1 == field.size()) return StringRef({value, next - 1});
      if (field[at + 1] != quote) break;
    }
    return std::nullopt;
  }

  std::span<Line> take_rows(std::span<Line> lines) override {
    const std::string_view last = reader().text_of(lines.back());
    require_utf8(blocks(), last.end() - blocks().text().begin());
    const std::size_t width = layout_.names.size();
    std::size_t rows = 0;
    for (const Line line : lines) {
      if (may_be_filler(reader().text_of(line)) && file_.is_filler(reader(), line)) [[unlikely]]
        continue;
      if (line.fields != width) [[unlikely]]
        check_width(line);
      if (checks_spare_fields_) [[unlikely]]
        check_spare_fields(line);
      lines[rows++] = line;
    }
    if (rows > 0 && ends_file_ && blocks().at_end() && !file_.has_stated_footer_)
      check_last_row(lines[rows - 1]);
    return lines.first(rows);
  }

  /// Rules most lines out by their first bytes.
  [[nodiscard]] bool may_be_filler(std::string_view text) const {
    if (text.size() < 2) return true;
    return (file_.is_blank(text[0]) && file_.is_blank(text[1])) ||
           (text.size() == layout_.header.size() && text.back() == layout_.header.back());
  }

  [[nodiscard]] bool is_empty(Line line, std::uint32_t field) const {
    return field >= line.fields || trim(layout_.content_of(reader().field_of(line, field))).empty();
  }

  /// Fields may be missing or extra only where they would be empty.
  void check_width(Line line) const {
    const std::size_t width = layout_.names.size();
    bool fits = true;
    for (std::uint32_t field = width; field < line.fields; ++field) fits &= is_empty(line, field);
    for (std::uint32_t field = line.fields; field < width && !file_.pads_rows_; ++field) {
      fits &= !layout_.header.empty() && layout_.names[field].empty();
    }
    if (fits) return;
    const std::string_view text = reader().text_of(line);
    throw blocks().error_at(text.data(),
                            quoted_excerpt(text) + " has " + count_of(line.fields, "field") + " instead of " +
                                std::to_string(width),
                            line.fields < width
                                ? "to fill short rows with NULL, SET jaldi.csv.pad.rows=true; to leave out a "
                                  "last line, SET jaldi.csv.skip.footer=1"
                                : "put values that hold the delimiter in quotes, or SET jaldi.csv.delimiter, "
                                  "jaldi.csv.escape or jaldi.csv.skip.lines");
  }

  void check_spare_fields(Line line) const {
    for (const std::uint32_t field : file_.spare_fields_) {
      if (is_empty(line, field)) continue;
      const std::string_view text = reader().field_of(line, field);
      const std::string name = layout_.names[field].empty() ? positional_name(field) : layout_.names[field];
      throw blocks().error_at(
          text.data(),
          "the value " + quoted_excerpt(text) + " is of column '" + name + "', which the sample did not have",
          kSampleAllHint);
    }
  }

  void check_last_row(Line line) const {
    if (!file_.is_labelled_total(reader(), line)) return;
    const std::string_view text = reader().text_of(line);
    throw blocks().error_at(
        text.data(), "the last row, " + quoted_excerpt(text) + ", seems to hold totals",
        "SET jaldi.csv.skip.footer=1 to leave it out, or SET jaldi.csv.skip.footer=0 to keep it");
  }

  const CsvFile& file_;
  const CsvLayout& layout_;
  bool ends_file_;
  bool checks_spare_fields_;
};

CsvFile::CsvFile(std::unique_ptr<InputFile> file, Schema declared, const FormatProperties& properties)
    : SplitTextFile(open_by_path(std::move(file), properties), properties),
      declared_(std::move(declared)),
      conventions_(properties),
      layout_(input(), properties),
      null_texts_(absl::StrSplit(text_property(properties, "jaldi.csv.null", ""), ',', absl::SkipEmpty())),
      pads_rows_(boolean_property(properties, "jaldi.csv.pad.rows", false)),
      has_stated_footer_(properties.contains("jaldi.csv.skip.footer")),
      footer_lines_(count_property(properties, "jaldi.csv.skip.footer", 0)) {
  match_columns();
  if (!input().is_verbatim()) {
    keep_in_one_split();
    leading_lines_ = layout_.leading_lines;
    return;
  }
  ByteRange rows{std::min(layout_.leading_bytes, body().end), body().end};
  LineFinder finder(input().file());
  while (footer_lines_ > 0 && rows.size() > 0) {
    rows.end = finder.start_before(rows.end);
    footer_lines_ -= finder.byte_at(rows.end) == '\r' || finder.byte_at(rows.end) == '\n' ? 0 : 1;
  }
  set_body(rows);
}

void CsvFile::match_columns() {
  std::map<std::string, std::uint32_t> spare;
  for (std::uint32_t field = 0; field < layout_.names.size(); ++field) {
    spare[layout_.names[field].empty() ? positional_name(field) : layout_.names[field]] = field;
  }
  for (const Field& column : declared_) {
    const auto found =
        spare.extract(layout_.header.empty() ? positional_name(fields_.size()) : to_lower(column.name));
    fields_.push_back(found ? found.mapped() : UINT32_MAX);
  }
  for (const auto& [name, field] : spare) spare_fields_.push_back(field);
  if (declared_.empty() || spare.empty() || spare.size() < layout_.names.size()) return;
  throw Error(ErrorCode::kData,
              "the header of '" + input().file().path() + "', " + quoted_excerpt(layout_.header) +
                  ", names none of the table's columns",
              {}, "if the files have no header, SET jaldi.csv.header=false");
}

std::unique_ptr<SplitReader> CsvFile::read_split(std::size_t split,
                                                 std::span<const std::size_t> columns) const {
  return std::make_unique<Reader>(*this, range_of(split), columns.size() == declared_.size());
}

std::vector<Sample> CsvFile::samples(std::uint64_t bytes) const {
  return choose_samples(body(), input().is_verbatim(), bytes, [&](std::uint64_t offset) {
    const std::uint64_t start = LineFinder(input().file()).start_from(offset, body().end);
    return evidently_starts_row(start) ? std::optional(start) : std::nullopt;
  });
}

LineReader CsvFile::lines_of(ByteRange range, std::size_t block_bytes) const {
  return {{input(), range, leading_lines_, footer_lines_, block_bytes}, layout_.syntax};
}

bool CsvFile::is_filler(const LineReader& reader, Line line) const {
  const std::string_view text = reader.text_of(line);
  if (text.size() == layout_.header.size() && text == layout_.header) return true;
  if (!std::ranges::all_of(text, [&](char byte) { return is_blank(byte); })) return false;
  for (std::uint32_t field = 0; field < line.fields; ++field) {
    if (!trim(layout_.content_of(reader.field_of(line, field))).empty()) return false;
  }
  return true;
}

bool CsvFile::is_labelled_total(const LineReader& reader, Line line) const {
  for (std::uint32_t field = 0; field + 1 < line.fields; ++field) {
    std::string label = to_lower(trim(layout_.content_of(reader.field_of(line, field))));
    if (label.ends_with(':')) label.pop_back();
    if (!label.empty()) return label == "total" || label == "totals" || label == "grand total";
  }
  return false;
}

bool CsvFile::is_stated_null(std::string_view content) const {
  return std::ranges::count(null_texts_, content) > 0;
}

/// A line break may lie within quotes. Only where the lines that follow leave doubt of that is the file read
/// from an earlier row on.
std::uint64_t CsvFile::row_start_from(std::uint64_t offset, std::uint64_t limit) const {
  const std::uint64_t start = LineFinder(input().file()).start_from(offset, limit);
  return start == limit || evidently_starts_row(start) ? start : std::min(scan_to_row_start(start), limit);
}

/// Had a quote been open there, the line that closes it would have an odd number of them. So this is wrong
/// only within a value that is longer than the window and is itself such a table; then the split before ends
/// within quotes, and fails.
bool CsvFile::evidently_starts_row(std::uint64_t line_start) const {
  constexpr std::size_t kWindowBytes = 32 << 10;
  const LineSyntax& syntax = layout_.syntax;
  if (syntax.quoting == LineSyntax::Quoting::kNone) return true;
  TextBlocks window(input(), {line_start, body().end}, kWindowBytes);
  window.advance(0);
  window.terminate_with("\n");
  const std::string_view text = window.text();
  TextMarks marks;
  if (marks.find(text, {syntax.delimiter[0], syntax.escape, syntax.quote}).has_quoted_breaks) return false;
  return !marks.lines.empty() && std::ranges::all_of(marks.lines, [&](Line line) {
    const std::uint32_t* start = marks.offsets + line.first_mark;
    return line.fields == layout_.names.size() || (line.fields == 1 && start[1] == start[0] + 1);
  });
}

std::uint64_t CsvFile::scan_to_row_start(std::uint64_t offset) const {
  const std::lock_guard lock(scan_mutex_);
  known_row_starts_.insert(body().begin);
  const std::uint64_t known = *std::prev(known_row_starts_.upper_bound(offset));
  if (known == offset) return known;
  LineReader reader =
      lines_of({known, body().end}, std::min<std::uint64_t>(TextBlocks::kUsualBytes, offset - known + 64));
  const auto start_of = [&](Line line) {
    return known + reader.blocks().offset() + (reader.text_of(line).data() - reader.blocks().text().data());
  };
  for (std::span<const Line> lines; !(lines = reader.next_block()).empty();) {
    known_row_starts_.insert(start_of(lines.front()));
    const auto found = std::ranges::lower_bound(lines, offset, {}, start_of);
    if (found != lines.end()) return *known_row_starts_.insert(start_of(*found)).first;
  }
  return body().end;
}

}  // namespace jaldi
