#include "operators/formats/json/member_finder.h"

#include <hwy/highway.h>

#include "operators/expression/text_parsing.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::size_t kMostRememberedKeys = 1 << 12;

}  // namespace

MemberFinder::MemberFinder(const Schema& fields, std::span<const std::size_t> wanted, const JsonRules& rules,
                           const TextBlocks& blocks)
    : rules_(rules),
      blocks_(blocks),
      spare_slot_(wanted.size()),
      rejects_unknown_keys_(rules.rejects_unknown_keys && wanted.size() == fields.size()),
      slots_by_field_(fields.size(), spare_slot_) {
  for (std::uint32_t slot = 0; slot < wanted.size(); ++slot) slots_by_field_[wanted[slot]] = slot;
  for (std::uint32_t slot = 0; slot <= spare_slot_; ++slot) other_keys_.push_back({slot, &start_});
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const std::string& key = rules.key_of(fields[field].name);
    if (key != fields[field].name) fields_by_mapped_key_.emplace(key, field);
    fields_by_key_.emplace(rules.ignores_case ? to_lower(key) : key, field);
  }
}

[[gnu::always_inline]] inline bool MemberFinder::Sequel::starts(const char* at, const char* end) const {
  // The baseline's vectors are enough, so there is no dispatch.
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::Full128<std::uint8_t> kBytes;
  const auto differences = [&](std::size_t from) {
    const auto text = hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(at + from));
    return (text ^ hn::LoadU(kBytes, &head[from])) & hn::LoadU(kBytes, &head_mask[from]);
  };
  return hn::AllTrue(kBytes, hn::Eq(differences(0) | differences(16), hn::Zero(kBytes))) && size < end - at &&
         (size <= kHeadBytes || std::memcmp(at + kHeadBytes, tail.data(), tail.size()) == 0);
}

const char* MemberFinder::find(JsonScanner& scanner, const char* at, Key& opening, int depth,
                               TextRange* slots) {
  const char* const block = blocks_.text().data();
  const char* const end = scanner.end();
  const JsonIndex index = scanner.index();
  ++at;
  for (Key* key = &opening;;) {
    const Sequel* sequel = key->sequels.data();
    if (!sequel->starts(at, end)) [[unlikely]] {
      const char* next = scanner.skip_space(at);
      if (next < end && *next == '}') return next + 1;
      sequel = std::find_if(sequel + 1, key->sequels.cend(),
                            [&](const Sequel& other) { return other.starts(at, end); });
      if (sequel == key->sequels.end()) sequel = learn_sequel(scanner, at, *key);
      if (sequel == nullptr) return nullptr;
    }
    at += sequel->size;
    key = sequel->next;
    const char* after = index.skip_plain_token(at);
    if (after == nullptr) [[unlikely]] {
      at = scanner.skip_space(at);
      after = skip_other_value(scanner, at, *key, depth + 1, slots);
      if (after == nullptr) return nullptr;
    }
    slots[key->slot] = {static_cast<std::uint32_t>(at - block), static_cast<std::uint32_t>(after - at)};
    at = after;
  }
}

const char* MemberFinder::skip_other_value(JsonScanner& scanner, const char* at, Key& key, int depth,
                                           TextRange* slots) {
  if (at >= scanner.end() || depth >= kMaxJsonDepth || key.credit < 0 || (*at != '[' && *at != '{'))
    return scanner.skip_value(at, depth);
  if (*at == '[') {
    return scanner.skip_members(at, depth, [&](const char* element) {
      return *element == '{' ? skip_other_value(scanner, element, key, depth + 1, slots)
                             : scanner.skip_value(element, depth + 1);
    });
  }
  if (!key.inner) {
    key.inner = std::make_unique<Key>();
    key.inner->opening = key.inner.get();
  }
  const std::int64_t learnt_before = sequels_learnt_;
  at = find(scanner, at, *key.inner, depth, slots);
  key.credit += 1 - (sequels_learnt_ - learnt_before);
  return at;
}

const MemberFinder::Sequel* MemberFinder::learn_sequel(JsonScanner& scanner, const char* at, Key& previous) {
  const char* next = scanner.skip_space(at);
  if (&previous != previous.opening) {
    if (next >= scanner.end() || *next != ',') return scanner.fail(next, "',' or '}'");
    next = scanner.skip_space(next + 1);
  }
  std::string_view quoted;
  next = scanner.skip_key(next, quoted);
  if (next == nullptr) return nullptr;
  ++sequels_learnt_;
  std::ranges::rotate(previous.sequels, previous.sequels.end() - 1);
  const std::string_view text(at, next);
  const std::size_t head_size = std::min(text.size(), Sequel::kHeadBytes);
  Sequel& sequel = previous.sequels.front() = {.tail = std::string(text.substr(head_size)),
                                               .size = static_cast<std::uint32_t>(text.size()),
                                               .next = &key_for(previous.opening, quoted)};
  std::copy_n(at, head_size, sequel.head.begin());
  std::fill_n(sequel.head_mask.begin(), head_size, 0xFF);
  return &sequel;
}

MemberFinder::Key& MemberFinder::key_for(const Key* opening, std::string_view quoted) {
  std::pair place(opening, std::string(quoted));
  if (const auto known = keys_.find(place); known != keys_.end()) return known->second;
  const std::uint32_t slot = opening == &start_ ? slot_of(quoted) : spare_slot_;
  if (keys_.size() < kMostRememberedKeys)
    return keys_.emplace(std::move(place), Key{slot, opening}).first->second;
  return opening == &start_ ? other_keys_[slot] : other_inner_key_;
}

std::uint32_t MemberFinder::slot_of(std::string_view quoted) const {
  if (const auto field = field_of(json_string_value(quoted))) return slots_by_field_[*field];
  if (!rejects_unknown_keys_) return spare_slot_;
  const std::string key = "the key " + quoted_excerpt(json_string_value(quoted));
  if (rules_.dialect == JsonDialect::kByPath)
    throw blocks_.error_at(quoted.data(), key + " was not in the sample", kSampleAllHint);
  throw blocks_.error_at(quoted.data(), key + " is not in the table, and text.ignore.extra.fields is false");
}

std::optional<std::size_t> MemberFinder::field_of(std::string key) const {
  if (const auto mapped = fields_by_mapped_key_.find(key); mapped != fields_by_mapped_key_.end())
    return mapped->second;
  if (rules_.dialect == JsonDialect::kHive &&
      key.starts_with("_col")) {  // Hive's names for a query's columns.
    const auto position = parse_integer(key.substr(4));
    if (position && *position >= 0 && *position < std::ssize(slots_by_field_)) return *position;
  }
  if (rules_.ignores_case) key = to_lower(key);
  auto found = fields_by_key_.find(key);
  if (found == fields_by_key_.end() && rules_.has_dots_in_keys) {
    std::ranges::replace(key, '.', '_');
    found = fields_by_key_.find(key);
  }
  return found == fields_by_key_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace jaldi
