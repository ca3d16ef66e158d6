#include "planner/sql/substitution.h"

#include <ranges>

namespace jaldi {
namespace {

constexpr std::size_t kMaxPasses = 40;
constexpr std::size_t kMaxGrowth = 16 << 20;

Span span_of(std::size_t begin, std::size_t end) {
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

}  // namespace

SubstitutedText::SubstitutedText(std::string_view original, const Lookup& lookup) : text_(original) {
  while (replace_innermost(lookup, original.size() + kMaxGrowth)) {
  }
}

bool SubstitutedText::replace_innermost(const Lookup& lookup, std::size_t max_size) {
  Pass pass;
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = text_.find("${"); at != std::string::npos; at = text_.find("${", at + 2)) {
    const std::size_t close = text_.find_first_of("}$ ", at + 2);
    if (close == std::string::npos || text_[close] != '}') continue;
    const std::string name = text_.substr(at + 2, close - at - 2);
    const std::optional<std::string> value = lookup(name);
    if (!value) continue;
    if (passes_.size() == kMaxPasses || result.size() > max_size) {
      throw Error(ErrorCode::kLimit,
                  "variable '" + name + "' nests more than " + std::to_string(kMaxPasses) +
                      " deep or grows by more than 16 MiB",
                  original_span(span_of(at, close + 1)), "does it refer to itself?");
    }
    result.append(text_, copied, at - copied);
    pass.push_back({span_of(at, close + 1), span_of(result.size(), result.size() + value->size())});
    result += *value;
    copied = close + 1;
  }
  if (pass.empty()) return false;
  text_ = result.append(text_, copied);
  passes_.push_back(std::move(pass));
  return true;
}

Span SubstitutedText::original_span(Span span) const {
  for (const Pass& pass : passes_ | std::views::reverse) span = span_before(pass, span);
  return span;
}

Span span_before(std::span<const Replacement> replacements, Span span) {
  Span earlier = span;
  for (const auto& [before, after] : replacements) {
    if (span.begin >= after.begin) {
      earlier.begin = span.begin < after.end ? before.begin : before.end + (span.begin - after.end);
    }
    if (span.end > after.begin) earlier.end = before.end + (std::max(span.end, after.end) - after.end);
  }
  return {earlier.begin, std::max(earlier.begin, earlier.end)};
}

}  // namespace jaldi
