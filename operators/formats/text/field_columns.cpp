#include "operators/formats/text/field_columns.h"

#include <absl/strings/escaping.h>

#include <map>

#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

bool may_have_equals(std::span<const std::uint64_t> hashes) {
  constexpr std::size_t kMostCompared = 64;
  bool has_equals = hashes.size() > kMostCompared;
  for (std::size_t i = 1; i < hashes.size() && !has_equals; ++i)
    has_equals = std::ranges::count(hashes.first(i), hashes[i]) > 0;
  return has_equals;
}

}  // namespace

std::vector<RowId> drop_repeated_keys(const Column& keys, std::span<ListRange> maps, bool last_wins) {
  const auto by_key = [&](RowId left, RowId right) { return compare_rows(keys, left, keys, right) < 0; };
  std::vector<std::uint64_t> hashes(keys.size());
  hash_columns({&keys, 1}, keys.size(), hashes.data());
  std::vector<RowId> kept;
  for (ListRange& map : maps) {
    std::map<RowId, std::size_t, decltype(by_key)> places(by_key);
    const auto first = static_cast<std::uint32_t>(kept.size());
    const bool may_repeat = may_have_equals(std::span(hashes).subspan(map.offset, map.size));
    for (RowId entry = map.offset; entry < map.offset + map.size; ++entry) {
      if (keys.is_null(entry)) continue;
      if (!may_repeat) {
        kept.push_back(entry);
        continue;
      }
      const auto [place, is_new] = places.try_emplace(entry, kept.size());
      if (is_new) kept.push_back(entry);
      if (last_wins) kept[place->second] = entry;
    }
    map = {first, static_cast<std::uint32_t>(kept.size() - first)};
  }
  return kept;
}

std::optional<std::string> decode_base64(std::string_view text) {
  // The library would skip white space, which Hive does not.
  const auto in_alphabet = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '+' || c == '/' || c == '=';
  };
  std::string bytes;
  if (!std::ranges::all_of(text, in_alphabet) || !absl::Base64Unescape(text, &bytes)) return std::nullopt;
  return bytes;
}

}  // namespace jaldi
