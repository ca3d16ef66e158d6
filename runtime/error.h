#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jaldi {

/// Byte offsets into the text that the user wrote. Line and column are worked out when printing.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

enum class ErrorCode {
  kSyntax,
  kUnknownName,
  kType,
  kInvalid,      ///< Well formed, but it cannot mean anything: a bad DAG, setting or argument.
  kUnsupported,  ///< Refused by name instead of approximated.
  kData,         ///< A file's content, or a value met while running.
  kFile,         ///< A missing or forbidden file, or a full disk: another attempt would fare no better.
  kIo,           ///< Another attempt may succeed.
  kTransient,    ///< The same, for a cause that is no file: what a user's processor throws to be retried.
  kOutOfMemory,
  kLimit,  ///< Past a documented limit.
  kCancelled,
  kInternal,  ///< A fault in jaldi.
};

/// Ends a statement. The message starts in lower case, names the cause, and names the file if there is one.
class Error : public std::exception {
 public:
  Error(ErrorCode code, std::string message, std::optional<Span> span = {}, std::string hint = {});

  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }
  [[nodiscard]] ErrorCode code() const { return code_; }
  [[nodiscard]] const std::optional<Span>& span() const { return span_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

  /// The same error, placed at `span` unless it already has a place.
  [[nodiscard]] Error located(Span span) const;

 private:
  ErrorCode code_;
  std::string message_;
  std::optional<Span> span_;
  std::string hint_;
};

/// Text that spans point into: a whole file, or a statement that starts at `first_line` of one.
struct SourceText {
  std::string_view name;
  std::string_view text;
  std::size_t first_line = 1;
};

/// "name:line:column: message", then the line with the span underlined and the hint.
std::string render_error(const Error& error, const SourceText& source);

/// "did you mean 'x'?" for the closest candidate, or "" if none is close.
std::string suggest_closest(std::string_view name, std::span<const std::string> candidates);

/// Throws kInternal. For states that no input should be able to reach.
[[noreturn]] void internal_error(std::string_view message);

}  // namespace jaldi
