#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace jaldi {

/// A regular expression in Java's syntax, run by PCRE2. It remembers its last match, so it is not
/// thread-safe.
class JavaRegex {
 public:
  /// Throws kInvalid.
  explicit JavaRegex(std::string_view pattern);
  ~JavaRegex();

  /// Finds the first match in `text`, which must outlive the groups. Throws kLimit if that takes too much
  /// work.
  bool find(std::string_view text);
  /// Finds the match after the last one, in the same text.
  bool find_next();

  [[nodiscard]] std::string_view match() const;
  [[nodiscard]] int group_count() const;
  /// Of the last match, where group 0 is all of it; nullopt if the group took no part.
  [[nodiscard]] std::optional<std::string_view> group(int number) const;
  [[nodiscard]] std::optional<int> group_named(std::string_view name) const;

 private:
  struct State;
  bool find_from(std::size_t offset);

  std::unique_ptr<State> state_;
  std::string_view text_;
};

}  // namespace jaldi
