#pragma once

#include <optional>
#include <string>

#include "operators/functions/java_regex.h"
#include "runtime/columns/column.h"

namespace jaldi {

/// A growing list of strings that point into texts kept elsewhere.
class Pieces {
 public:
  /// Room for `more` after the last; keep_until() then says how far it was filled.
  StringRef* room(std::size_t more) {
    const std::size_t bytes = (size_ + more) * sizeof(StringRef);
    if (bytes > values_.size()) values_.grow(bytes, size_ * sizeof(StringRef));
    return values_.data<StringRef>() + size_;
  }
  void keep_until(const StringRef* end) { size_ = end - values_.data<StringRef>(); }
  /// It is a piece of a padded text.
  void add(std::string_view piece) {
    *room(1) = StringRef::from_padded(piece.data(), piece.size());
    ++size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Buffer& values() const { return values_; }

 private:
  Buffer values_;
  std::size_t size_ = 0;
};

/// Cuts texts at the matches of a Java regular expression, which is seldom more than a literal.
class TextSplitter {
 public:
  explicit TextSplitter(std::string_view pattern);

  /// `text` is padded as a Buffer is.
  void split(std::string_view text, Pieces& pieces);
  [[nodiscard]] std::optional<std::string_view> first_separator(std::string_view text);

 private:
  void split_at_byte(std::string_view text, Pieces& pieces) const;
  void split_at_literal(std::string_view text, Pieces& pieces) const;
  void split_at_matches(std::string_view text, Pieces& pieces);

  /// One of the two is set.
  std::string literal_;
  std::optional<JavaRegex> regex_;
};

}  // namespace jaldi
