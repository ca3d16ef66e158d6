#include "operators/functions/json/json_scanner.h"

#include "operators/formats/json/member_finder.h"
#include "operators/functions/json/json_document.h"
#include "tests/support/rows.h"
#include "tests/support/simd_targets.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

/// RFC 8259's grammar, a byte at a time.
struct Grammar {
  bool take(std::string_view one_of) {
    const bool is_there = at < text.size() && one_of.find(text[at]) != std::string_view::npos;
    at += is_there;
    return is_there;
  }
  bool take_all(std::string_view of) {
    const std::size_t start = at;
    while (take(of)) {
    }
    return at > start;
  }
  bool token(std::string_view one_of) { return take_all(kSpace), take(one_of); }

  bool rest_of_string() {
    while (!take("\"")) {
      if (at == text.size() || (!is_loose && static_cast<unsigned char>(text[at]) < ' ')) return false;
      if (text[at++] != '\\' || take("\"\\/bfnrt")) continue;
      if (take("u") ? !(take(kHex) && take(kHex) && take(kHex) && take(kHex))
                    : !is_loose || at++ == text.size())
        return false;
    }
    return true;
  }

  bool members(std::string_view close) {
    if (token(close)) return true;
    do {
      if ((close == "}" && !(token("\"") && rest_of_string() && token(":"))) || !value()) return false;
    } while (token(","));
    return token(close);
  }

  bool value() {
    if (token("{")) return members("}");
    if (take("[")) return members("]");
    if (take("\"")) return rest_of_string();
    for (const std::string_view word : {"true", "false", "null"}) {
      if (text.substr(at).starts_with(word)) return at += word.size(), true;
    }
    take("-");
    if ((!take("0") && !take_all(kDigits)) || (take(".") && !take_all(kDigits))) return false;
    return !take("eE") || (take("+-"), take_all(kDigits));
  }

  static constexpr std::string_view kSpace = " \t\r\n", kDigits = "0123456789",
                                    kHex = "0123456789abcdefABCDEF";
  std::string_view text;
  bool is_loose;
  std::size_t at = 0;
};

std::string random_object(Random& random, int depth);

std::string random_json(Random& random, int depth) {
  constexpr std::array kScalars{"true",    "false",           "null", "0", "-0.5", "12e-3",
                                "1.5E+10", R"("\u00e9\n\\")", R"("")"};
  switch (random() % (depth < 3 ? 7 : 5)) {
    case 0: return '"' + std::string(random() % 130, 'x') + '"';
    case 1:
      return std::string(1 + random() % 70, '7') +
             (random() % 2 == 0 ? "" : "." + std::string(random() % 70, '0'));
    case 5: return random_object(random, depth + 1);
    case 6:
      return "[" + random_json(random, depth + 1) +
             (random() % 2 == 0 ? "]" : ", " + random_json(random, depth + 1) + " ]");
    default: return kScalars[random() % kScalars.size()];
  }
}

std::string random_object(Random& random, int depth) {
  std::string text = "{";
  for (const char* key : {R"("a":)", R"("b" : )", R"("a key that is longer than most keys are":)"}) {
    if (random() % 4 != 0) text += (text.size() > 1 ? "," : "") + (key + random_json(random, depth));
  }
  return text + "}";
}

TEST_CASE("JSON is what its grammar says, to files and functions and with every instruction set") {
  constexpr std::string_view kStrays = "{}[]\",:\\ \t\1-+.e0u\xFF";
  Random random(1);
  const TemporaryFolder folder;
  const TextInput input(make_local_file_system()->open(folder.write("empty", "")), Charset(""));
  const TextBlocks blocks(input, input.whole());
  const JsonRules rules(JsonDialect::kHive, {});
  MemberFinder finder({}, {}, rules, blocks);
  with_each_simd_target([&] {
    for (int round = 0; round < 4000; ++round) {
      std::string json = round % 4 == 0 ? random_json(random, 0) : random_object(random, 0);
      if (random() % 2 == 0)
        json.replace(random() % json.size(), random() % 2, random() % 2, kStrays[random() % kStrays.size()]);
      const std::size_t size = random() % 4 == 0 ? random() % (json.size() + 1) : json.size();
      // What follows the text must not count.
      json.resize(size + Buffer::kPadding, "7\"}e"[random() % 4]);
      const std::string_view text(json.data(), size);
      CAPTURE(text);

      Scratch<std::uint64_t> room;
      std::vector<JsonToken> tokens(size);
      REQUIRE((read_json_tokens(text, JsonIndex(text, room), tokens.data()) > 0) ==
              Grammar{text, /*is_loose=*/true}.value());
      Grammar strict{text, /*is_loose=*/false};
      const void* end = strict.value() ? text.data() + strict.at : nullptr;
      JsonScanner scanner({text, room}, text.end(), JsonSyntax::kStrict);
      REQUIRE((scanner.skip_value(scanner.skip_space(text.data())) == end));
      if (TextRange spare; text.starts_with('{')) REQUIRE((finder.find(scanner, text.data(), &spare) == end));
    }
  });
}

}  // namespace
}  // namespace jaldi::testing
