#include "operators/functions/java_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "operators/functions/text/regex_syntax.h"
#include "runtime/error.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

template <typename T, void (*kFree)(T*)>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;

PCRE2_SPTR as_bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string error_text(int code) {
  std::array<PCRE2_UCHAR, 128> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

Pcre2Pattern translated_or_explained(std::string_view pattern) {
  try {
    return translate_java_regex(pattern);
  } catch (const Error& error) {
    throw Error(error.code(), "bad regular expression '" + std::string(pattern) + "': " + error.what());
  }
}

}  // namespace

struct JavaRegex::State {
  std::string pattern;
  Owned<pcre2_code, pcre2_code_free> code;
  Owned<pcre2_match_data, pcre2_match_data_free> match;
  const PCRE2_SIZE* offsets = nullptr;
  /// To machine code. If not, or if that runs out of stack, the interpreter runs.
  bool is_compiled = false;
};

JavaRegex::JavaRegex(std::string_view pattern) : state_(std::make_unique<State>()) {
  const auto [translated, has_unicode_classes] = translated_or_explained(pattern);
  const std::uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_EXTENDED_CLASS |
                                PCRE2_NEVER_BACKSLASH_C | (has_unicode_classes ? PCRE2_UCP : 0);
  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(
      pcre2_compile_context_create(nullptr));
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  int error = 0;
  PCRE2_SIZE place = 0;
  state_->pattern = pattern;
  state_->code.reset(
      pcre2_compile(as_bytes(translated), translated.size(), options, &error, &place, context.get()));
  if (!state_->code) {
    throw Error(ErrorCode::kInvalid,
                "bad regular expression '" + state_->pattern + "': " + error_text(error));
  }
  state_->is_compiled = pcre2_jit_compile(state_->code.get(), PCRE2_JIT_COMPLETE) == 0;
  state_->match.reset(pcre2_match_data_create_from_pattern(state_->code.get(), nullptr));
  state_->offsets = pcre2_get_ovector_pointer(state_->match.get());
}

JavaRegex::~JavaRegex() = default;

bool JavaRegex::find(std::string_view text) {
  text_ = text;
  return find_from(0);
}

bool JavaRegex::find_next() {
  const std::size_t end = state_->offsets[1];
  if (end > state_->offsets[0]) return find_from(end);
  return end < text_.size() && find_from(next_character(text_, end));
}

bool JavaRegex::find_from(std::size_t offset) {
  const auto match = [&](auto engine, std::uint32_t options) {
    return engine(state_->code.get(), as_bytes(text_), text_.size(), offset, options, state_->match.get(),
                  nullptr);
  };
  int result = state_->is_compiled ? match(pcre2_jit_match, 0) : PCRE2_ERROR_JIT_STACKLIMIT;
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = match(pcre2_match, PCRE2_NO_JIT);
  if (result >= PCRE2_ERROR_NOMATCH) return result >= 0;
  throw Error(ErrorCode::kLimit,
              "the regular expression '" + state_->pattern + "' gave up: " + error_text(result));
}

std::string_view JavaRegex::match() const {
  return {text_.data() + state_->offsets[0], text_.data() + state_->offsets[1]};
}

int JavaRegex::group_count() const {
  return static_cast<int>(pcre2_get_ovector_count(state_->match.get())) - 1;
}

std::optional<std::string_view> JavaRegex::group(int number) const {
  if (number < 0 || number > group_count()) {
    throw Error(ErrorCode::kInvalid,
                "the regular expression '" + state_->pattern + "' has no group " + std::to_string(number));
  }
  const PCRE2_SIZE begin = state_->offsets[2 * number], end = state_->offsets[2 * number + 1];
  return begin == PCRE2_UNSET ? std::nullopt : std::optional(text_.substr(begin, end - begin));
}

std::optional<int> JavaRegex::group_named(std::string_view name) const {
  const int number = pcre2_substring_number_from_name(state_->code.get(), as_bytes(std::string(name)));
  return number < 0 ? std::nullopt : std::optional(number);
}

}  // namespace jaldi
