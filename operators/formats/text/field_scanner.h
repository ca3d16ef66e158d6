#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace jaldi {

/// How text is cut into lines and fields.
struct LineSyntax {
  enum class Quoting : std::uint8_t {
    kNone,
    /// OpenCSV's: any quote opens or closes, and one that is open at the end of a line is an error.
    kWithinLines,
    /// RFC 4180's: only a quote at a field's start opens, and only within quotes does `escape` count.
    kAcrossLines,
  };

  /// Empty if a line is one field.
  std::string delimiter;
  /// Empty for LF, CR and CRLF.
  std::string terminator;
  std::optional<char> escape;
  Quoting quoting = Quoting::kNone;
  char quote = '"';
};

/// Finds the ends of fields in any syntax, without SIMD.
class FieldScanner {
 public:
  struct End {
    /// The text's size if the field is not whole.
    std::size_t at = 0;
    /// Where the next field or line starts.
    std::size_t next = 0;
    bool ends_line = false;
    bool within_quotes = false;
  };

  FieldScanner(std::string_view text, const LineSyntax& syntax) : text_(text), syntax_(syntax) {
    const std::string firsts =
        syntax.delimiter.substr(0, 1) + (syntax.terminator.empty() ? "\r\n" : syntax.terminator.substr(0, 1));
    for (const unsigned char byte : firsts) special_[byte] = true;
    if (syntax.quoting == kWithinLines) special_[static_cast<unsigned char>(syntax.quote)] = true;
    if (syntax.escape && syntax.quoting != kAcrossLines)
      special_[static_cast<unsigned char>(*syntax.escape)] = true;
  }

  [[nodiscard]] End end_of_field(std::size_t at) const {
    if (syntax_.quoting == kAcrossLines) at = after_quotes(at);
    for (bool quoted = false; at < text_.size(); ++at) {
      const char byte = text_[at];
      if (!special_[static_cast<unsigned char>(byte)]) continue;
      if (const std::size_t size = terminator_size(at)) return {at, at + size, true, quoted};
      if (!quoted && !syntax_.delimiter.empty() && text_.substr(at).starts_with(syntax_.delimiter)) {
        return {at, at + syntax_.delimiter.size()};
      }
      if (byte == syntax_.escape) {
        at += terminator_size(at + 1) == 0;
      } else if (syntax_.quoting == kWithinLines && byte == syntax_.quote) {
        quoted = !quoted;
      }
    }
    return {text_.size()};
  }

 private:
  using enum LineSyntax::Quoting;

  [[nodiscard]] std::size_t terminator_size(std::size_t at) const {
    const std::string_view rest = text_.substr(at);
    if (!syntax_.terminator.empty())
      return rest.starts_with(syntax_.terminator) ? syntax_.terminator.size() : 0;
    return rest.starts_with("\r\n") ? 2 : rest.starts_with('\n') || rest.starts_with('\r');
  }

  [[nodiscard]] std::size_t after_quotes(std::size_t start) const {
    std::size_t at = syntax_.delimiter == " " ? start : text_.find_first_not_of(' ', start);
    if (at >= text_.size() || text_[at] != syntax_.quote) return start;
    while (++at < text_.size()) {
      if (text_[at] == syntax_.quote && !text_.substr(at + 1).starts_with(syntax_.quote)) return at + 1;
      at += text_[at] == syntax_.quote || text_[at] == syntax_.escape;
    }
    return text_.size();
  }

  std::string_view text_;
  const LineSyntax& syntax_;
  std::array<bool, 256> special_{};
};

}  // namespace jaldi
