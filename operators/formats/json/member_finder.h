#pragma once

#include <unordered_map>

#include "operators/formats/json/json_rules.h"
#include "operators/formats/json/json_scanner.h"

namespace jaldi {

/// Finds the values of some fields in one JSON object after another. Objects mostly repeat their keys, so it
/// remembers the text that followed each key's value, and then needs only compare that.
class MemberFinder {
 public:
  /// `wanted` are positions in `fields`. Keys that name no field are an error if the rules reject them and
  /// all fields are wanted.
  MemberFinder(const Schema& fields, std::span<const std::size_t> wanted, const JsonRules& rules,
               const TextBlocks& blocks);

  /// The TextRanges that find() needs: one for each wanted field in turn, and a spare.
  [[nodiscard]] std::size_t slots() const { return spare_slot_ + 1; }

  /// Skips the object at `at` as the scanner would, and notes where the values lie in the block. The slots of
  /// fields that it lacks stay as they are, and of a repeated key the last value counts.
  const char* find(JsonScanner& scanner, const char* at, TextRange* slots);

 private:
  struct Key {
    std::uint32_t slot = 0;
    /// From the end of this key's last value to the start of the next, whose key was `next`. Padded.
    std::string sequel;
    std::uint32_t sequel_size = 0;
    Key* next = nullptr;
  };

  static bool is_followed_by_sequel(const Key& key, const char* at, const char* end);
  /// Reads on from the end of the value of `previous` to the start of the next value, and notes the sequel.
  const char* learn_sequel(JsonScanner& scanner, const char* at, Key& previous);
  Key& key_for(std::string_view quoted);
  [[nodiscard]] std::uint32_t slot_of(std::string_view quoted) const;
  [[nodiscard]] std::optional<std::size_t> field_of(std::string key) const;

  const JsonRules& rules_;
  const TextBlocks& blocks_;
  std::uint32_t spare_slot_;
  bool rejects_unknown_keys_;
  std::vector<std::uint32_t> slots_by_field_;
  std::unordered_map<std::string, std::size_t> fields_by_mapped_key_;
  std::unordered_map<std::string, std::size_t> fields_by_key_;
  /// Stands for the opening brace.
  Key start_;
  /// By their text in quotes.
  std::unordered_map<std::string, Key> keys_;
  /// By slot, for when `keys_` is full.
  std::vector<Key> other_keys_;
};

}  // namespace jaldi
