#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.h"

namespace jaldi {

/// A part of a text, and what took its place when the text was rewritten.
struct Replacement {
  Span before;
  Span after;
};

/// Where a span of a rewritten text was before. The replacements are in order.
Span span_before(std::span<const Replacement> replacements, Span span);

/// Text with its ${variables} replaced as Hive does it: inside quotes too, and again in what they yield.
/// A name that has no value stays as it was written.
class SubstitutedText {
 public:
  /// Gets what stands between the braces, such as "hivevar:day".
  using Lookup = std::function<std::optional<std::string>(std::string_view name)>;

  /// Throws kLimit if variables refer to one another without end.
  SubstitutedText(std::string_view original, const Lookup& lookup);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Where a span of text() was in the original. Part of a value gives its whole ${variable}.
  [[nodiscard]] Span original_span(Span span) const;

 private:
  using Pass = std::vector<Replacement>;

  bool replace_innermost(const Lookup& lookup, std::size_t max_size);

  std::string text_;
  std::vector<Pass> passes_;
};

}  // namespace jaldi
