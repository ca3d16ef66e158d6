#pragma once

#include <array>
#include <map>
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
  const char* find(JsonScanner& scanner, const char* at, TextRange* slots) {
    return find(scanner, at, start_, 0, slots);
  }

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
    /// The key that stands for its object's opening brace, which may be this one.
    const Key* opening = nullptr;
    /// The latest to be learnt comes first. There are several where keys are left out of some objects.
    std::array<Sequel, 4> sequels;
    /// The opening of the objects in its values.
    std::unique_ptr<Key> inner;
    /// Rises with each of those objects and falls with each sequel learnt. Keys that are data use it up.
    std::int64_t credit = 256;
  };

  const char* find(JsonScanner& scanner, const char* at, Key& opening, int depth, TextRange* slots);
  /// Skips a value of `key` that is no plain token.
  const char* skip_other_value(JsonScanner& scanner, const char* at, Key& key, int depth, TextRange* slots);
  /// Reads on from the end of the value of `previous` to the start of the next value. Null if that is not
  /// JSON.
  const Sequel* learn_sequel(JsonScanner& scanner, const char* at, Key& previous);
  Key& key_for(const Key* opening, std::string_view quoted);
  [[nodiscard]] std::uint32_t slot_of(std::string_view quoted) const;
  [[nodiscard]] std::optional<std::size_t> field_of(std::string key) const;

  const JsonRules& rules_;
  const TextBlocks& blocks_;
  std::uint32_t spare_slot_;
  bool rejects_unknown_keys_;
  std::vector<std::uint32_t> slots_by_field_;
  std::unordered_map<std::string, std::size_t> fields_by_mapped_key_;
  std::unordered_map<std::string, std::size_t> fields_by_key_;
  Key start_{.opening = &start_};
  /// By their opening and their text in quotes.
  std::map<std::pair<const Key*, std::string>, Key> keys_;
  /// For when `keys_` is full: by slot, and one for inner objects.
  std::vector<Key> other_keys_;
  Key other_inner_key_{spare_slot_};
  std::int64_t sequels_learnt_ = 0;
};

}  // namespace jaldi
