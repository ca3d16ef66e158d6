#include "operators/formats/csv/csv_layout.h"

#include <map>
#include <set>
#include <utility>

#include "operators/expression/text_parsing.h"
#include "operators/formats/inference/type_evidence.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// The lines that are looked at, besides those that the user says to skip.
constexpr std::size_t kHeadLines = 50;
constexpr std::size_t kHeadBytes = 16 << 10;
constexpr std::size_t kMostHeadBytes = 64 << 20;

using Record = std::vector<std::string_view>;

std::string_view without_spaces(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == text.npos ? text.substr(0, 0) : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

bool is_quoted(std::string_view field, const LineSyntax& syntax) {
  return syntax.quoting != LineSyntax::Quoting::kNone && field.size() >= 2 && field.front() == syntax.quote &&
         field.back() == syntax.quote;
}

bool is_well_formed(std::string_view field, const LineSyntax& syntax) {
  field = without_spaces(field);
  if (!is_quoted(field, syntax)) return !field.starts_with(syntax.quote) && !field.ends_with(syntax.quote);
  std::size_t at = 1;
  while (at + 1 < field.size()) {
    if (field[at] == syntax.quote && field[at + 1] != syntax.quote) return false;
    at += field[at] == syntax.quote || field[at] == syntax.escape ? 2 : 1;
  }
  return at + 1 == field.size();
}

/// The first whole lines of a text, by one syntax.
struct Head {
  Head(std::string_view text, LineSyntax line_syntax, std::size_t most_lines)
      : syntax(std::move(line_syntax)) {
    const FieldScanner scanner(text, syntax);
    Record record;
    for (FieldScanner::End end; records.size() < most_lines;) {
      const std::size_t begin = end.next;
      end = scanner.end_of_field(begin);
      if (end.at == text.size()) break;
      record.push_back(text.substr(begin, end.at - begin));
      if (!end.ends_line) continue;
      records.push_back(std::exchange(record, {}));
      starts.push_back(end.next);
    }
  }

  /// Finds the usual number of fields, and how many lines from `first` on have it.
  void measure(std::size_t first) {
    std::map<std::size_t, std::size_t> lines_by_width;
    for (const Record& record : std::span(records).subspan(std::min(first, records.size()))) {
      const bool is_sound =
          std::ranges::all_of(record, [&](std::string_view field) { return is_well_formed(field, syntax); });
      if (record.size() > 1 || !trim(record[0]).empty()) lines_by_width[record.size()] += is_sound ? 2 : 1;
    }
    for (const auto& [fields, lines] : lines_by_width) {
      // Titles and notes are lines of one field, and may outnumber the rows.
      if (lines >= agreement || (width == 1 && lines > 2 && fields > 2))
        std::tie(width, agreement) = std::pair(fields, lines);
    }
    if (width == 1) agreement = 0;
  }

  LineSyntax syntax;
  std::vector<Record> records;
  /// Where each record starts, and then where the last one ends.
  std::vector<std::size_t> starts{0};
  std::size_t width = 1;
  std::size_t agreement = 0;
};

std::optional<std::uint64_t> stated_count(const FormatProperties& properties, const std::string& name) {
  return properties.contains(name) ? std::optional(count_property(properties, name, 0)) : std::nullopt;
}

/// Excel's first line, such as "sep=;".
std::string announced_delimiter(std::string_view text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (line.size() == 7 && line.starts_with('"')) line = line.substr(1, 5);
  return line.size() == 5 && equals_ignoring_case(line.substr(0, 4), "sep=") ? std::string(line.substr(4))
                                                                             : "";
}

std::vector<std::string> possible_delimiters(std::string_view text, const FormatProperties& properties) {
  const std::string stated = text_property(properties, "jaldi.csv.delimiter", announced_delimiter(text));
  for (const auto& [name, delimiter] :
       {std::pair("comma", ","), {"semicolon", ";"}, {"tab", "\t"}, {"\\t", "\t"}, {"space", " "}}) {
    if (equals_ignoring_case(stated, name)) return {delimiter};
  }
  if (!stated.empty()) return {stated};
  std::vector<std::string> delimiters{","};
  for (const char other : std::string_view("\t;|\1")) {
    if (text.find(other) != text.npos) delimiters.push_back({other});
  }
  return delimiters;
}

bool has_only_decimal_commas(std::string_view text) {
  for (std::size_t at = 0; (at = text.find(',', at)) != text.npos; ++at) {
    if (at == 0 || !is_digit(text[at - 1]) || !is_digit(text[at + 1])) return false;
  }
  return true;
}

/// By the syntax under which most lines have the same number of fields.
Head read_head(std::string_view text, const FormatProperties& properties, std::size_t skipped,
               std::size_t lines) {
  LineSyntax syntax{.quoting = LineSyntax::Quoting::kAcrossLines};
  const std::string quote = text_property(properties, "jaldi.csv.quote", "\"");
  if (quote.size() == 1) syntax.quote = quote[0];
  if (quote.size() != 1) syntax.quoting = LineSyntax::Quoting::kNone;
  const std::string escape =
      quote.size() == 1 ? to_lower(text_property(properties, "jaldi.csv.escape", "auto")) : "none";
  std::vector<std::optional<char>> escapes;
  if (escape != "backslash") escapes.emplace_back();
  if (escape == "backslash" || (escape == "auto" && text.find({"\\" + quote}) != text.npos))
    escapes.emplace_back('\\');

  std::optional<Head> best;
  for (std::string& delimiter : possible_delimiters(text, properties)) {
    syntax.delimiter = std::move(delimiter);
    for (const std::optional<char> byte : escapes) {
      syntax.escape = byte;
      Head head(text, syntax, lines);
      head.measure(skipped);
      const bool wins_tie =
          best && head.agreement > 0 && head.syntax.delimiter != best->syntax.delimiter &&
          (head.width > best->width || (best->syntax.delimiter == "," && has_only_decimal_commas(text)));
      if (!best || head.agreement + (wins_tie ? 1 : 0) > best->agreement) best = std::move(head);
    }
  }
  return std::move(*best);
}

/// Finds the header among the first lines of a file.
class HeaderFinder {
 public:
  HeaderFinder(const Head& head, const CsvLayout& layout) : head_(head) {
    for (const Record& record : head.records) {
      Record& cells = cells_.emplace_back();
      for (const std::string_view field : record) cells.push_back(trim(layout.content_of(field)));
      if (record.size() == head.width) most_filled_ = std::max(most_filled_, filled(cells_.size() - 1));
    }
  }

  [[nodiscard]] std::size_t first_filled(std::size_t line) const {
    while (line < cells_.size() && filled(line) == 0) ++line;
    return line;
  }

  /// Passes over lines with few values, if a header follows them.
  [[nodiscard]] std::size_t after_titles(std::size_t first) const {
    std::size_t line = first;
    bool is_evident = true;
    for (; line < cells_.size() && is_sparse(line); ++line)
      is_evident = filled(line) == 0 || (is_evident && filled(line) == 1);
    if (line == cells_.size() || !is_header(line)) return first;
    return is_evident || heads_typed_column(line) ? line : first;
  }

  [[nodiscard]] bool is_header(std::size_t line) const {
    std::vector<std::string_view> typed;
    std::ranges::copy_if(cells_[line], std::back_inserter(typed), is_typed);
    return typed.empty() || are_years(typed) || heads_typed_column(line);
  }

 private:
  static bool is_typed(std::string_view cell) {
    TypeEvidence evidence;
    evidence.add(cell);
    return evidence.is_typed() || (!cell.empty() && std::ranges::all_of(cell, is_digit));
  }

  static bool are_years(std::span<const std::string_view> cells) {
    const auto is_year = [](std::string_view cell) {
      return cell.size() == 4 && cell >= "1900" && cell <= "2100";
    };
    return cells.size() > 1 && std::ranges::all_of(cells, is_year) &&
           std::ranges::adjacent_find(cells, std::greater_equal()) == cells.end();
  }

  [[nodiscard]] std::size_t filled(std::size_t line) const {
    return cells_[line].size() - std::ranges::count(cells_[line], std::string_view());
  }

  [[nodiscard]] bool is_sparse(std::size_t line) const {
    const std::size_t count = filled(line);
    const bool leaves_out_index = count > 0 && cells_[line][0].empty() && count + 1 == most_filled_;
    if (count >= most_filled_ || leaves_out_index) return false;
    return count <= 2 || 2 * count <= most_filled_ || cells_[line].size() + 1 < head_.width;
  }

  /// Whether the line has text above a column of numbers or dates.
  [[nodiscard]] bool heads_typed_column(std::size_t line) const {
    for (std::size_t column = 0; column < cells_[line].size(); ++column) {
      TypeEvidence evidence;
      for (const Record& cells : std::span(cells_).subspan(line + 1)) {
        if (column < cells.size() && !cells[column].empty()) evidence.add(cells[column]);
      }
      if (!evidence.is_typed() || cells_[line][column].empty() || spells_null(cells_[line][column])) continue;
      evidence.add(cells_[line][column]);
      if (!evidence.is_typed()) return true;
    }
    return false;
  }

  const Head& head_;
  std::vector<Record> cells_;
  std::size_t most_filled_ = 0;
};

std::vector<std::string> names_in(const Record& header, const CsvLayout& layout) {
  std::vector<std::string> names;
  for (const std::string_view field : header) names.push_back(to_lower(trim(layout.value_of(field))));
  std::set<std::string> taken(names.begin(), names.end());
  std::map<std::string, std::size_t> uses;
  for (std::string& name : names) {
    std::size_t& count = uses[name];
    if (name.empty() || ++count == 1) continue;
    while (!taken.insert(name + "_" + std::to_string(count)).second) ++count;
    name += "_" + std::to_string(count);
  }
  return names;
}

bool has_space_after_delimiters(std::span<const Record> records, char quote) {
  bool has_any = false;
  for (const Record& record : records) {
    for (const std::string_view field : std::span(record).subspan(1)) {
      if (!field.empty() && !field.starts_with(' ') && !field.starts_with(quote)) return false;
      has_any |= field.starts_with(' ') && &record == records.data();
    }
  }
  return has_any;
}

}  // namespace

CsvLayout::CsvLayout(const TextInput& input, const FormatProperties& properties) {
  const std::optional<std::uint64_t> stated_lines = stated_count(properties, "jaldi.csv.skip.lines");
  const std::uint64_t skipped_rows = count_property(properties, "jaldi.csv.skip.rows", 0);
  const std::size_t lines = kHeadLines + stated_lines.value_or(0) + skipped_rows;
  TextBlocks blocks(input, input.whole(), kHeadBytes);
  std::size_t first = 0;
  std::optional<Head> head;
  while (blocks.advance(0)) {
    blocks.terminate_with("\n");
    first = stated_lines.value_or(announced_delimiter(blocks.text()).empty() ? 0 : 1);
    head = read_head(blocks.text(), properties, first, lines);
    if (head->records.size() + kHeadLines * 3 / 4 >= lines || blocks.text().size() >= kMostHeadBytes) break;
  }
  syntax = head->syntax;
  const std::vector<Record>& records = head->records;
  require_utf8(blocks, head->starts.back());
  if (const std::size_t nul = blocks.text().substr(0, 4).find('\0'); nul != std::string_view::npos) {
    throw blocks.error_at(blocks.text().data(), "the text is not UTF-8",
                          "name its encoding, as in SET jaldi.files.encoding=UTF-16LE");
  }

  const HeaderFinder finder(*head, *this);
  first = finder.first_filled(std::min(first, records.size()));
  if (!stated_lines && first < records.size()) first = finder.after_titles(first);
  leading_lines = first;
  if (first < records.size()) {
    is_spaced = has_space_after_delimiters(std::span(records).subspan(first), syntax.quote);
    const std::string stated = to_lower(text_property(properties, "jaldi.csv.header", "auto"));
    names.resize(std::max(head->width, records[first].size()));
    if (stated == "auto" ? finder.is_header(first) : stated == "true") {
      names = names_in(records[first], *this);
      header.assign(records[first].front().begin(), records[first].back().end());
      ++leading_lines;
    }
  }
  leading_lines = std::min<std::uint64_t>(leading_lines + skipped_rows, records.size());
  leading_bytes = blocks.offset() + head->starts[leading_lines];
}

std::string_view CsvLayout::content_of(std::string_view field) const {
  const std::string_view bare = without_spaces(field);
  if (is_quoted(bare, syntax)) return bare.substr(1, bare.size() - 2);
  return is_spaced && field.starts_with(' ') ? field.substr(1) : field;
}

std::string CsvLayout::value_of(std::string_view field) const {
  const std::string_view content = content_of(field);
  const std::string_view bare = without_spaces(field);
  if (!is_quoted(bare, syntax)) return std::string(content);
  // The first lines may have had no backslash to show how the file escapes its quotes.
  const std::optional<char> escape = is_well_formed(bare, syntax) ? syntax.escape : '\\';
  std::string value;
  for (std::size_t at = 0; at < content.size(); ++at) {
    const char next = at + 1 < content.size() ? content[at + 1] : '\0';
    if ((content[at] == syntax.quote && next == syntax.quote) ||
        (content[at] == escape && (next == syntax.quote || next == escape)))
      ++at;
    value += content[at];
  }
  return value;
}

}  // namespace jaldi
