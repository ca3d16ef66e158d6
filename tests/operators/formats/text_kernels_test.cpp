#include "operators/formats/text/field_scanner.h"
#include "operators/formats/text/mark_finder.h"
#include "operators/formats/text/string_fields.h"
#include "tests/support/rows.h"
#include "tests/support/simd_targets.h"

namespace jaldi::testing {
namespace {

/// The bytes of `special` come often in some texts and seldom in others.
std::string random_text(Random& random, std::string_view special, std::size_t most_bytes) {
  const std::uint64_t rarity = 1 + random() % 30;
  std::string text(random() % most_bytes, ' ');
  for (char& byte : text)
    byte = random() % rarity == 0 ? special[random() % special.size()] : "ab\xFF"[random() % 3];
  return text;
}

/// For each line, where its fields end.
using Ends = std::vector<std::vector<std::size_t>>;

Ends ends_by_scanner(std::string_view text, const LineSyntax& syntax) {
  const FieldScanner scanner(text, syntax);
  Ends lines(1);
  for (FieldScanner::End end; (end = scanner.end_of_field(end.next)).at < text.size();) {
    lines.back().push_back(end.at);
    if (end.ends_line) lines.emplace_back();
  }
  lines.pop_back();
  return lines;
}

TEST_CASE("marks are where the bytewise scanner ends fields, with every instruction set") {
  Random random(1);
  with_each_simd_target([&] {
    for (int round = 0; round < 1500; ++round) {
      LineSyntax syntax{.delimiter = random() % 5 == 0 ? "" : ","};
      MarkBytes bytes{syntax.delimiter.empty() ? '\n' : ','};
      if (random() % 2 == 0) bytes.escape = syntax.escape = '\\';
      if (random() % 2 == 0) {
        syntax.quoting = LineSyntax::Quoting::kWithinLines;
        bytes.quote = syntax.quote;
      }
      std::string text;
      for (std::size_t lines = random() % 8; lines > 0; --lines) {
        for (std::size_t parts = random() % 3; parts > 0; --parts)
          text += random_text(random, ",,,\\", 90) + "x\"" + random_text(random, ",\\", 20) + "x\"";
        text += random_text(random, ",,\\\r\n", 90) + std::array{"\n", "\r\n"}[random() % 2];
      }
      // What follows the text must not count.
      const std::string followed = text + std::string(Buffer::kPadding, ",\"\\\n"[random() % 4]);
      TextMarks marks;
      CAPTURE(text);
      REQUIRE(!marks.find(std::string_view(followed).substr(0, text.size()), bytes).has_quoted_breaks);
      Ends found;
      for (const MarkedLine line : marks.lines)
        found.emplace_back(marks.offsets + line.first_mark + 1,
                           marks.offsets + line.first_mark + 1 + line.fields);
      REQUIRE((found == ends_by_scanner(text, syntax)));
    }
  });
}

TEST_CASE("fields become the strings that they spell, with every instruction set") {
  Random random(1);
  with_each_simd_target([&] {
    for (int round = 0; round < 200; ++round) {
      const std::string text = random_text(random, "\"", 300);
      StringSpelling spelling;
      if (random() % 2 == 0) spelling.quote = '"';
      if (random() % 3 != 0) spelling.null_text = std::string_view("ab").substr(random() % 3);
      std::vector<TextRange> fields(random() % 150);
      std::vector<std::optional<StringRef>> expected(fields.size());
      for (std::size_t row = 0; row < fields.size(); ++row) {
        if (random() % 10 == 0) continue;
        std::string_view field = std::string_view(text).substr(random() % (text.size() + 1), random() % 20);
        fields[row] = {static_cast<std::uint32_t>(field.data() - text.data()),
                       static_cast<std::uint32_t>(field.size())};
        if (field.size() >= 2 && field[0] == spelling.quote) field = field.substr(1, field.size() - 2);
        if (field != spelling.null_text) expected[row] = StringRef(field);
      }
      const Column strings =
          Column::flat(TypeKind::kString, fields.size(),
                       refer_to_fields(Buffer::copy_of(text.data(), text.size()), fields, spelling));
      for (std::size_t row = 0; row < fields.size(); ++row)
        REQUIRE((strings.is_null(row) ? !expected[row] : strings.values<StringRef>()[row] == expected[row]));
    }
  });
}

}  // namespace
}  // namespace jaldi::testing
