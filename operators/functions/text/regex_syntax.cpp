#include "operators/functions/text/regex_syntax.h"

#include <charconv>

#include "operators/functions/text/byte_encodings.h"
#include "operators/functions/text/unicode.h"
#include "runtime/error.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using Text = std::string_view;

/// What may stand in brackets for Java's \p{name}, where PCRE2 has no such property or means another.
constexpr std::pair<Text, Text> kProperties[] = {
    {"Lower", "[:lower:]"},
    {"Upper", "[:upper:]"},
    {"ASCII", "[:ascii:]"},
    {"Alpha", "[:alpha:]"},
    {"Digit", "[:digit:]"},
    {"Alnum", "[:alnum:]"},
    {"Punct", "[:punct:]"},
    {"Graph", "[:graph:]"},
    {"Print", "[:print:]"},
    {"Blank", "[:blank:]"},
    {"Cntrl", "[:cntrl:]"},
    {"XDigit", "[:xdigit:]"},
    {"Space", "[:space:]"},
    {"javaLowerCase", "\\p{Lowercase}"},
    {"javaUpperCase", "\\p{Uppercase}"},
    {"javaLetter", "\\p{L}"},
    {"javaDigit", "\\p{Nd}"},
    {"javaLetterOrDigit", "\\p{L}\\p{Nd}"},
    {"javaAlphabetic", "\\p{Alphabetic}"},
    {"javaSpaceChar", "\\p{Z}"},
    {"javaWhitespace",
     "\\t-\\r\\x1c-\\x20\\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{2028}\\x{2029}\\x{205f}\\x{3000}"},
    {"IsLetter", "\\p{L}"},
    {"IsDigit", "\\p{Nd}"},
    {"IsPunctuation", "\\p{P}"},
    {"IsControl", "\\p{Cc}"},
    {"InBasicLatin", "\\x00-\\x7f"},
    {"InLatin1Supplement", "\\x80-\\xff"},
    {"InCombiningDiacriticalMarks", "\\x{300}-\\x{36f}"},
    {"InGreek", "\\x{370}-\\x{3ff}"},
    {"InCyrillic", "\\x{400}-\\x{4ff}"},
    {"InHebrew", "\\x{590}-\\x{5ff}"},
    {"InArabic", "\\x{600}-\\x{6ff}"},
    {"InDevanagari", "\\x{900}-\\x{97f}"},
    {"InThai", "\\x{e00}-\\x{e7f}"},
    {"InGeneralPunctuation", "\\x{2000}-\\x{206f}"},
    {"InCJKSymbolsAndPunctuation", "\\x{3000}-\\x{303f}"},
    {"InHiragana", "\\x{3040}-\\x{309f}"},
    {"InKatakana", "\\x{30a0}-\\x{30ff}"},
    {"InCJKUnifiedIdeographs", "\\x{4e00}-\\x{9fff}"},
    {"InHangulSyllables", "\\x{ac00}-\\x{d7af}"},
    {"InHalfwidthAndFullwidthForms", "\\x{ff00}-\\x{ffef}"},
    {"InEmoticons", "\\x{1f600}-\\x{1f64f}"}};

/// Java's word boundary knows every letter, although its \w does not.
constexpr Text kWordBefore = "[\\p{L}\\p{Nd}_])";

class RegexTranslator {
 public:
  explicit RegexTranslator(Text pattern) : rest_(pattern) {}

  Pcre2Pattern translate() {
    while (!rest_.empty()) {
      if (rest_[0] == '\\') {
        escape();
      } else if (rest_[0] == '[') {
        open_class();
      } else if (class_depth_ > 0) {
        class_member();
      } else if (rest_.starts_with("(?")) {
        flags();
      } else {
        literal();
      }
    }
    return {std::move(out_), has_unicode_classes_};
  }

 private:
  Text take(std::size_t size) {
    const Text taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool skip(Text word) { return rest_.starts_with(word) && !take(word.size()).empty(); }

  void literal() {
    const Text character = take(next_character(rest_, 0));
    // Without (?u), Java ignores the case of ASCII letters only.
    const bool keeps_case = character.size() > 1 && ignores_case_ && !ignores_unicode_case_;
    out_.append(keeps_case ? "(?-i:" : "").append(character).append(keeps_case ? ")" : "");
    if (character == "{" && !rest_.empty() && digit_value(rest_[0]) < 10) return;
    if (character == "{") throw Error(ErrorCode::kInvalid, "a { that repeats nothing needs a backslash");
  }

  void flags() {
    out_ += take(2);
    for (const char flag : take(rest_.find_first_not_of("idmsuxU-"))) {
      ignores_case_ |= flag == 'i';
      ignores_unicode_case_ |= flag == 'u' || flag == 'U';
      has_unicode_classes_ |= flag == 'U';
      if (flag != 'u' && flag != 'U' && flag != 'd') out_ += flag;
    }
  }

  void open_class() {
    ++class_depth_;
    out_ += take(rest_.starts_with("[^") ? 2 : 1);
    range_state_ = kNoStart;
    if (skip("]")) add_member(']');
  }

  /// Every mark is escaped, since PCRE2 gives pairs of them meanings that Java does not.
  void class_member() {
    if (skip("]")) {
      --class_depth_;
      return add_set("]");
    }
    if (skip("&&")) return add_set("&&");
    if (range_state_ == kMayStart && rest_[0] == '-' && rest_.size() > 1 && rest_[1] != ']' &&
        rest_[1] != '[') {
      out_ += take(1);
      range_state_ = kOpen;
      return;
    }
    add_member(take_code_point(rest_));
  }

  /// Text in UTF-8 holds no half of a surrogate pair, so in a class, such a half stands for all whole pairs.
  void add_member(char32_t code) {
    const bool ends_range = range_state_ == kOpen,
               is_half = is_high_surrogate(code) || is_low_surrogate(code);
    range_state_ = ends_range ? kNoStart : kMayStart;
    if (is_half && class_depth_ == 0) return void(out_ += "(?!)");
    if (is_half && ends_range && !is_half_open_) code = 0xD7FF;
    if (is_half && (!ends_range || is_half_open_)) code = ends_range ? 0x10FFFF : 0x10000;
    if (!is_half && ends_range && is_half_open_) out_ += "\\x{10ffff}\\x{e000}-";
    is_half_open_ = is_half && !ends_range;
    append_in_base(code, 16, kLowerDigits, out_ += "\\x{");
    out_ += '}';
  }

  void add_set(Text text) {
    out_ += text;
    range_state_ = kNoStart;
  }

  char32_t take_number(std::size_t most_digits, int base) {
    std::uint32_t value = 0;
    const Text digits = rest_.substr(0, most_digits);
    const std::size_t size = std::from_chars(digits.begin(), digits.end(), value, base).ptr - digits.begin();
    if (size == 0 || (base == 16 && size < most_digits))
      throw Error(ErrorCode::kInvalid, "an escape lacks its digits");
    take(size);
    return value;
  }

  void unicode_escape() {
    char32_t code = take_number(4, 16);
    if (const Text before = rest_; is_high_surrogate(code) && skip("\\u")) {
      const char32_t low = take_number(4, 16);
      is_low_surrogate(low) ? void(code = combine_surrogates(code, low)) : void(rest_ = before);
    }
    add_member(code);
  }

  void property() {
    const std::string start(take(3));
    std::string name(take(rest_.find('}')));
    take(1);
    const auto plain = [](std::string text) {
      std::erase_if(text, [](char c) { return c == '_' || c == ' ' || c == '-'; });
      return to_lower(text);
    };
    for (const auto& [known, members] : kProperties) {
      if (name.starts_with("In") ? plain(name) == to_lower(known) : name == known)
        return add_set((start[1] == 'P' ? "[^" : "[") + std::string(members) + "]");
    }
    if (name.starts_with("In") || name.starts_with("java"))
      throw Error(ErrorCode::kUnsupported, "\\p{" + name + "} in a regular expression is not supported");
    add_set(start + name.substr(name.starts_with("Is") ? 2 : name.starts_with("gc=") ? 3 : 0) + "}");
  }

  void word_boundary(bool wanted) {
    const std::string word(kWordBefore);
    add_set("(?(?<=" + word + (wanted ? "(?!" : "(?=") + word + "|" + (wanted ? "(?=" : "(?!") + word + ")");
  }

  void escape() {
    if (skip("\\Q")) {
      for (Text quoted = take(rest_.find("\\E")); !quoted.empty();) add_member(take_code_point(quoted));
      take(2);
    } else if (skip("\\u")) {
      unicode_escape();
    } else if (skip("\\0")) {
      add_member(take_number(rest_ >= "4" ? 2 : 3, 8));
    } else if (rest_.starts_with("\\p{") || rest_.starts_with("\\P{")) {
      property();
    } else if (class_depth_ == 0 && (rest_.starts_with("\\b") || rest_.starts_with("\\B"))) {
      word_boundary(take(2)[1] == 'b');
    } else if (rest_.size() > 1 && digit_value(rest_[1]) == 36) {
      take(1);
      add_member(take_code_point(rest_));
    } else if (rest_.starts_with("\\x") && !rest_.starts_with("\\x{")) {
      take(2);
      add_member(take_number(2, 16));
    } else {
      const char letter = rest_.size() > 1 ? rest_[1] : '\0';
      const bool is_character = Text("xctnrfae").find(letter) != Text::npos;
      out_ += take(letter == 'x' ? std::min(rest_.find('}'), rest_.size()) + 1
                   : letter == 'c' || letter == 'p' || letter == 'P' ? 3
                                                                     : 2);
      range_state_ = is_character && range_state_ != kOpen ? kMayStart : kNoStart;
      is_half_open_ = false;
    }
  }

  Text rest_;
  std::string out_;
  int class_depth_ = 0;
  /// Whether the last member of a class may start a range, or a hyphen has opened one.
  enum { kNoStart, kMayStart, kOpen } range_state_ = kNoStart;
  bool is_half_open_ = false;
  bool ignores_case_ = false, ignores_unicode_case_ = false, has_unicode_classes_ = false;
};

}  // namespace

Pcre2Pattern translate_java_regex(Text pattern) { return RegexTranslator(pattern).translate(); }

}  // namespace jaldi
