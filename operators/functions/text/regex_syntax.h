#pragma once

#include <string>
#include <string_view>

namespace jaldi {

struct Pcre2Pattern {
  /// For PCRE2_ALT_EXTENDED_CLASS.
  std::string text;
  /// Whether \w, \d and \s cover all of Unicode, as (?U) asks.
  bool has_unicode_classes = false;
};

/// The pattern that means to PCRE2 what this one means to Java. Throws kUnsupported.
Pcre2Pattern translate_java_regex(std::string_view pattern);

}  // namespace jaldi
