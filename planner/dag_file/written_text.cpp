#include "planner/dag_file/written_text.h"

#include <algorithm>
#include <ranges>

#include "operators/pipeline/pipeline.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kNowhere = std::string_view::npos;

Span span_between(std::size_t begin, std::size_t end) {
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

/// Copies a text, with changes that are made from left to right.
class Rewriter {
 public:
  Rewriter(std::string_view source, std::vector<Replacement>& changes) : source_(source), changes_(changes) {}

  void replace(std::size_t begin, std::size_t end, std::string_view text) {
    result_ += source_.substr(copied_, begin - copied_);
    changes_.push_back(
        {span_between(begin, end), span_between(result_.size(), result_.size() + text.size())});
    result_ += text;
    copied_ = end;
  }

  std::string finish() { return std::move(result_ += source_.substr(copied_)); }

 private:
  std::string_view source_;
  std::vector<Replacement>& changes_;
  std::string result_;
  std::size_t copied_ = 0;
};

/// A carriage return by itself ends a line too, and so a comment.
std::string with_line_feeds(std::string_view written) {
  std::string text(written);
  for (std::size_t at = text.find('\r'); at != kNowhere; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

/// Just past the ${variable} that begins at `at`, whose name may hold others; `at` if none does.
std::size_t end_of_variable(std::string_view text, std::size_t at) {
  constexpr std::size_t kLongest = 1024;
  if (!text.substr(at).starts_with("${")) return at;
  int depth = 0;
  for (std::size_t end = at; end < std::min(text.size(), at + kLongest); ++end) {
    if (std::string_view(" \n\"'").find(text[end]) != kNowhere) break;
    depth += text[end] == '{';
    if (text[end] == '}' && --depth == 0) return end + 1;
  }
  return at;
}

std::string escaped(std::string_view value, char quote) {
  std::string text;
  for (const char byte : value) {
    if (byte == quote || byte == '\\' || byte == '\n') text += '\\';
    text += byte == '\n' ? 'n' : byte;
  }
  return text;
}

std::string value_of(std::string_view variable, Span span, const DagFileOptions::Substitute& substitute) {
  try {
    if (std::string value = substitute(variable); value != variable) return value;
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), span, error.hint());
  }
  const std::string name(variable.substr(2, variable.size() - 3));
  throw Error(ErrorCode::kUnknownName, "the variable '" + name + "' has no value", span,
              name.find(':') == kNowhere ? "give it one with --hivevar " + name + "=..." : "");
}

/// Comments are left alone, and within quotes a value stays the text that it is.
void replace_variables(std::string_view text, const DagFileOptions::Substitute& substitute, Rewriter& out) {
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (const std::size_t end = end_of_variable(text, at); end > at) {
      const std::string value = value_of(text.substr(at, end - at), span_between(at, end), substitute);
      out.replace(at, end, quote == 0 ? value : escaped(value, quote));
      at = end - 1;
    } else if (quote != 0) {
      at += byte == '\\';
      if (byte == quote || byte == '\n') quote = 0;
    } else if (byte == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else if (byte == '"' || byte == '\'') {
      quote = byte;
    }
  }
}

/// Follows the text's structure just far enough to wrap each plain value that stands for a message. At
/// anything that it does not expect it stops, and leaves the complaint to the parser.
class ShortForms {
 public:
  ShortForms(std::string_view text, Rewriter& out) : text_(text), out_(out) { advance(); }

  bool fields(const Descriptor& type, int depth) {
    while (is_word(next())) {
      const FieldDescriptor* field = type.FindFieldByName(text_.substr(begin_, end_ - begin_));
      if (!field || depth > kMaxMessageDepth) return false;
      advance();
      accept(':');
      if (!value(*field, field->is_repeated(), depth)) return false;
      if (!accept(',')) accept(';');
    }
    return true;
  }

 private:
  static bool is_word(char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) || std::string_view("_.+-").find(byte) != kNowhere;
  }
  static bool is_quote(char byte) { return byte == '"' || byte == '\''; }
  [[nodiscard]] char next() const { return begin_ < text_.size() ? text_[begin_] : '\0'; }

  void advance() {
    previous_end_ = end_;
    for (begin_ = end_; std::isspace(static_cast<unsigned char>(next())) || next() == '#';) {
      begin_ = next() == '#' ? std::min(text_.find('\n', begin_), text_.size()) : begin_ + 1;
    }
    end_ = begin_ + 1;
    if (is_quote(next())) {
      while (end_ < text_.size() && text_[end_] != next() && text_[end_] != '\n')
        end_ += text_[end_] == '\\' ? 2 : 1;
      ++end_;
    }
    while (is_word(next()) && end_ < text_.size() && is_word(text_[end_])) ++end_;
    end_ = std::min(end_, text_.size());
  }

  bool accept(char symbol) {
    if (next() != symbol) return false;
    advance();
    return true;
  }

  bool value(const FieldDescriptor& field, bool may_be_list, int depth) {
    if (may_be_list && accept('[')) {
      while (next() != ']' && value(field, false, depth) && accept(',')) {
      }
      return accept(']');
    }
    const Descriptor* type = field.message_type();
    if (!type) return scalar();
    if (accept('{')) return fields(*type, depth + 1) && accept('}');
    if (accept('<')) return fields(*type, depth + 1) && accept('>');
    if (field.is_map()) return map_entry();
    const FieldDescriptor* first = short_field(*type);
    // A bare word is more likely the next field, after a value that was forgotten.
    const bool is_bare = std::isalpha(static_cast<unsigned char>(next()));
    if (!first || (is_bare && !first->enum_type()) || !(is_word(next()) || is_quote(next()) || next() == '['))
      return false;
    out_.replace(begin_, begin_, "{" + std::string(first->name()) + ":");
    const bool is_read = value(*first, first->is_repeated(), depth + 1);
    if (is_read) out_.replace(previous_end_, previous_end_, "}");
    return is_read;
  }

  bool scalar() {
    const char first = next();
    if (!is_word(first) && !is_quote(first)) return false;
    do {
      advance();
    } while (is_quote(first) && is_quote(next()));
    return true;
  }

  bool map_entry() {
    const std::size_t equals = text_.substr(0, end_).find('=', begin_);
    if (!is_quote(next()) || equals == kNowhere) {
      throw Error(ErrorCode::kSyntax, "expected \"name=value\"", span_between(begin_, end_));
    }
    out_.replace(begin_, begin_, "{key:");
    out_.replace(equals, equals + 1, next() + std::string(" value:") + next());
    scalar();
    out_.replace(previous_end_, previous_end_, "}");
    return true;
  }

  std::string_view text_;
  Rewriter& out_;
  /// Of the token that comes next.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t previous_end_ = 0;
};

}  // namespace

const FieldDescriptor* short_field(const Descriptor& type) {
  if (type.field_count() == 0 || &type == proto::Step::descriptor()) return nullptr;
  return type.field(0);
}

WrittenText::WrittenText(std::string_view written, const DagFileOptions::Substitute& substitute) {
  const std::string lines = with_line_feeds(written);
  Rewriter plain(lines, passes_.emplace_back());
  if (written.starts_with(kByteOrderMark)) plain.replace(0, kByteOrderMark.size(), "");
  if (substitute) replace_variables(lines, substitute, plain);
  text_ = plain.finish();
  if (is_json()) return;

  std::vector<Replacement> changes;
  Rewriter spelled(text_, changes);
  try {
    ShortForms(text_, spelled).fields(*proto::DagFile::descriptor(), 0);
  } catch (const Error& error) {
    throw as_written(error);
  }
  text_ = spelled.finish();
  passes_.push_back(std::move(changes));
}

bool WrittenText::is_json() const { return trim(text_).starts_with('{'); }

Error WrittenText::as_written(const Error& error) const {
  if (!error.span()) return error;
  Span span = *error.span();
  for (const auto& pass : passes_ | std::views::reverse) span = span_before(pass, span);
  return {error.code(), error.what(), span, error.hint()};
}

}  // namespace jaldi
