#include "planner/sql/script.h"

#include <doctest/doctest.h>

#include <map>

#include "planner/sql/substitution.h"

namespace jaldi {
namespace {

std::string_view text_at(std::string_view text, Span span) {
  return text.substr(span.begin, span.end - span.begin);
}

/// Each statement in square brackets.
std::string split(std::string_view script) {
  std::string statements;
  for (const Span span : split_statements(script))
    statements += "[" + std::string(text_at(script, span)) + "]";
  return statements;
}

SubstitutedText substitute(std::string_view text, const std::map<std::string, std::string>& variables) {
  return {text, [&](std::string_view name) {
            const auto found = variables.find(std::string(name));
            return found == variables.end() ? std::nullopt : std::optional(found->second);
          }};
}

TEST_CASE("a semicolon ends a statement only outside quotes and comments") {
  CHECK(split("a; b ;;\n c") == "[a][b][c]");
  CHECK(split(R"(a ';' ";" `;`; b)") == R"([a ';' ";" `;`][b])");
  CHECK(split(R"(a '\';'; b '\\'; c `\`; d)") == R"([a '\';'][b '\\'][c `\`][d])");
  CHECK(split("a -- one; two\nb; c /* ; */ d") == "[a -- one; two\nb][c /* ; */ d]");
  CHECK(split("a '--'; b '/*'; c") == "[a '--'][b '/*'][c]");
}

TEST_CASE("a quote in a comment opens nothing") {
  CHECK(split("-- don't\na; /* \" */ b; -- isn't; it") == "[a][b]");
}

TEST_CASE("scripts may have a byte order mark and CRLF line ends") {
  CHECK(split("\xEF\xBB\xBF-- note\r\na;\r\nb -- end\r\n;\r\n") == "[a][b]");
}

TEST_CASE("a glob in SET is no comment") {
  CHECK(split("SET path=/logs/*/a; b /* c */") == "[SET path=/logs/*/a][b]");
}

TEST_CASE("an unclosed quote or comment takes the rest of the script") {
  CHECK(split("a; b 'c; d") == "[a][b 'c; d]");
  CHECK(split("a; /* b; c") == "[a][/* b; c]");
  CHECK(split("a \\") == "[a \\]");
}

TEST_CASE("variables are replaced from the inside out, and unknown ones stay") {
  const std::map<std::string, std::string> variables{{"a", "1"}, {"b1", "${a}${a}"}, {"none", ""}};
  CHECK(substitute("'${a}' ${b${a}} ${c} ${ a} $a ${none}${", variables).text() == "'1' 11 ${c} ${ a} $a ${");
}

TEST_CASE("spans lead back to the text as it was written") {
  const std::string_view original = "x ${long} y ${outer} z";
  const SubstitutedText text =
      substitute(original, {{"long", "many words here"}, {"outer", "${a}"}, {"a", "Q"}});
  const auto written = [&](std::string_view part) {
    const auto begin = static_cast<std::uint32_t>(text.text().find(part));
    return text_at(original, text.original_span({begin, begin + static_cast<std::uint32_t>(part.size())}));
  };
  CHECK(written("x") == "x");
  CHECK(written("words") == "${long}");
  CHECK(written("here y") == "${long} y");
  CHECK(written("Q") == "${outer}");
  CHECK(written("z") == "z");
}

TEST_CASE("a variable that refers to itself is refused") {
  CHECK_THROWS_WITH_AS(substitute("${a}", {{"a", "x${a}"}}), doctest::Contains("variable 'a' nests"), Error);
  const std::string doubling = std::string(100'000, 'x') + "${a}${a}";
  CHECK_THROWS_WITH_AS(substitute("${a}", {{"a", doubling}}), doctest::Contains("16 MiB"), Error);
}

}  // namespace
}  // namespace jaldi
