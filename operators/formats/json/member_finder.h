#pragma once

#include <array>
#include <unordered_map>

#include "operators/formats/json/json_rules.h"
#include "operators/functions/json/json_scanner.h"

namespace jaldi {

/// Finds the values of some fields in one JSON object after another. Objects mostly repeat their keys, so it
/// remembers the texts that have followed each key's value, and then needs only compare those.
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
  struct Key;
  /// From the end of a value to the start of the next, whose key is `next`.
  struct Sequel {
    static constexpr std::size_t kHeadBytes = 32;

    /// Its first bytes, and 0xFF for each of those that it has: they are compared without a call.
    std::array<std::uint8_t, kHeadBytes> head{};
    std::array<std::uint8_t, kHeadBytes> head_mask{};
    std::string tail;
    std::uint32_t size = UINT32_MAX;
    Key* next = nullptr;

    [[nodiscard]] bool starts(const char* at, const char* end) const;
  };
  struct Key {
    std::uint32_t slot = 0;
    /// The latest to be learnt comes first. There are several where keys are left out of some objects.
    std::array<Sequel, 4> sequels;
  };

  /// Reads on from the end of the value of `previous` to the start of the next value. Null if that is not
  /// JSON.
  const Sequel* learn_sequel(JsonScanner& scanner, const char* at, Key& previous);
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
