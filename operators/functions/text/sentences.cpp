#include "operators/functions/row_functions.h"
#include "operators/functions/text/unicode.h"

// Finds sentences and words where Java's BreakIterator does for English.

namespace jaldi {
namespace {

using Codes = std::u32string_view;
using enum CharacterClass;

bool is_among(char32_t code, Codes codes) { return codes.find(code) != Codes::npos; }
bool is_letter(char32_t code) { return classify(code) <= kOtherLetter; }
bool is_numeral(char32_t code) { return classify(code) == kDigit; }
bool is_accent(char32_t code) { return code >= 0x300 && code < 0x370; }

std::size_t skip_all(Codes text, std::size_t at, Codes skipped) {
  return std::min(text.find_first_not_of(skipped, at), text.size());
}

/// A full stop ends a sentence only before space and then something that can start one.
std::size_t sentence_size(Codes text) {
  constexpr Codes kStops = U"!?。！？", kClosers = U"!?。！？.\"')]}”’»",
                  kSpaces = U" \t\n\r\f\u00a0\u2028\u3000";
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == U'\u2029') return at + 1;
    if (is_among(text[at], kStops)) return skip_all(text, skip_all(text, at, kClosers), kSpaces);
    if (text[at] != '.') continue;
    const std::size_t closed = skip_all(text, at, kClosers.substr(kStops.size())),
                      next = skip_all(text, closed, kSpaces);
    if (next == text.size()) return next;
    const bool can_start =
        classify(text[next]) != kLower && !is_numeral(text[next]) && !is_among(text[next], U",.!?");
    if (next > closed + 1 || (next > closed && can_start)) return next;
    at = closed - 1;
  }
  return text.size();
}

/// Letters and digits, with single marks between two letters or two digits, and a unit after a digit.
std::size_t word_size(Codes text) {
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    const char32_t before = text[at - 1], code = text[at], after = at + 1 < text.size() ? text[at + 1] : ' ';
    if (is_numeral(before) && is_among(code, U"%&¢‰")) return at + 1;
    const bool joins = (is_letter(before) && is_letter(after) && is_among(code, U"-_'\".\u00ad‐–—")) ||
                       (is_numeral(before) && is_numeral(after) && is_among(code, U"'\",."));
    if (!joins && !is_letter(code) && !is_numeral(code) && !is_accent(code)) break;
  }
  return at;
}

Value words_of(Codes sentence) {
  std::vector<Value> words;
  for (std::size_t size = 0; !sentence.empty(); sentence.remove_prefix(size)) {
    const bool is_word = is_letter(sentence[0]) || is_numeral(sentence[0]);
    // An amount such as $3 is one token, and no word.
    const bool is_amount = sentence.size() > 1 && is_among(sentence[0], U"$#.£¥€") && is_numeral(sentence[1]);
    size = is_word || is_amount ? word_size(sentence) : 1;
    if (!is_word) continue;
    std::string word;
    for (const char32_t code : sentence.substr(0, size)) append_code_point(code, word);
    words.push_back(Value::string(std::move(word)));
  }
  return Value::list(std::move(words));
}

void sentences(CallRow& row) {
  std::u32string codes;
  for (std::string_view rest = row.text(0); !rest.empty();) codes += take_code_point(rest);
  std::vector<Value> found;
  for (Codes rest = codes; !rest.empty();) {
    const std::size_t size = sentence_size(rest);
    found.push_back(words_of(rest.substr(0, size)));
    rest.remove_prefix(size);
  }
  row.give_value(Value::list(std::move(found)));
}

Expr drop_locale(Arguments& arguments) {
  if (arguments.size() == 2 || arguments.size() == 3) arguments.resize(1);
  return {};
}

}  // namespace

void register_sentences(FunctionRegistry& registry) {
  add_row_functions(registry, {{"sentences",
                                {TypeKind::kString},
                                Type::array(Type::array(TypeKind::kString)),
                                sentences,
                                "sentences(text[, language[, country]]): an array of words for each "
                                "sentence. The rules are the same for every language."}});
  registry.add_rewrite("sentences", drop_locale);
}

}  // namespace jaldi
