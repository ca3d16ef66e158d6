// ngrams and context_ngrams: the most frequent runs of words.

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/functions/summaries.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/text/unicode.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

using enum TypeKind;

std::vector<std::string> words_of(std::string_view gram) {
  std::vector<std::string> words;
  for (StateReader in(gram); !in.at_end();) words.emplace_back(in.text());
  return words;
}

/// Counts n-grams, each the arrays of its words' bytes, and forgets the rarest when there are many. Among
/// equally rare ones, Hive forgets those that a Java HashMap lists first, so that order is kept track of.
class Frequencies {
 public:
  void configure(std::uint32_t shown, std::uint32_t precision) {
    constexpr std::uint32_t kLeastKept = 1'000;
    shown_ = shown;
    kept_ = std::uint64_t{shown} * std::max(precision, kLeastKept / shown);
  }

  void add(const std::string& gram) {
    count(gram, 1);
    if (entries_.size() > 2 * kept_) keep_most_frequent(kept_);
  }

  void merge(StateReader& in) {
    shown_ = std::max(shown_, in.get<std::uint64_t>());
    kept_ = std::max(kept_, in.get<std::uint64_t>());
    while (!in.at_end()) {
      const std::string gram(in.text());
      count(gram, in.get<double>());
    }
    keep_most_frequent(kept_);
  }

  void write(StateWriter& out) const {
    out.put(shown_);
    out.put(kept_);
    std::vector<Ranked> order = ranked(0);
    std::ranges::sort(order, {}, &Ranked::rank);
    for (const auto& [rank, item] : order) {
      out.put_array(item->first);
      out.put(item->second.count);
    }
  }

  [[nodiscard]] std::size_t heap_bytes() const { return bytes_; }

  Value result() && {
    keep_most_frequent(shown_);
    std::vector<std::pair<double, std::vector<std::string>>> ranked;
    for (const auto& [gram, entry] : entries_) ranked.emplace_back(-entry.count, words_of(gram));
    std::ranges::sort(ranked);
    std::vector<Value> grams;
    for (const auto& [negated_count, words] : ranked) {
      std::vector<Value> texts;
      for (const std::string& word : words) texts.push_back(Value::string(word));
      grams.push_back(Value::list({Value::list(std::move(texts)), Value::floating(-negated_count)}));
    }
    return grams.empty() ? Value() : Value::list(std::move(grams));
  }

 private:
  static constexpr std::size_t kEntryOverhead = 112;

  struct Entry {
    double count = 0;
    std::uint32_t java_hash = 0;
    std::uint64_t arrival = 0;
  };
  using Entries = boost::unordered_flat_map<std::string, Entry>;
  struct Ranked {
    UInt128 rank;
    Entries::const_iterator item;
  };

  void count(const std::string& gram, double times) {
    const auto [item, is_new] = entries_.try_emplace(gram);
    item->second.count += times;
    if (!is_new) return;
    std::uint32_t hash = 1;
    for (StateReader in(gram); !in.at_end();) hash = 31 * hash + java_string_hash(in.text());
    item->second.java_hash = hash ^ hash >> 16;
    item->second.arrival = arrivals_++;
    bytes_ += gram.size() + kEntryOverhead;
    if (entries_.size() > java_buckets_ / 4 * 3) java_buckets_ *= 2;
  }

  /// Ranks order by the count times `weight`, and then as Java lists them.
  [[nodiscard]] std::vector<Ranked> ranked(double weight) const {
    std::vector<Ranked> items;
    items.reserve(entries_.size());
    for (auto item = entries_.begin(); item != entries_.end(); ++item) {
      const auto& [count, hash, arrival] = item->second;
      const UInt128 weighted = static_cast<std::uint64_t>(count * weight);
      items.push_back({weighted << 80 | UInt128{hash & (java_buckets_ - 1)} << 48 | arrival, item});
    }
    return items;
  }

  void keep_most_frequent(std::size_t count) {
    if (entries_.size() <= count) return;
    std::vector<Ranked> items = ranked(1);
    const auto first_kept = items.end() - static_cast<std::ptrdiff_t>(count);
    std::ranges::nth_element(items, first_kept, {}, &Ranked::rank);
    for (const auto& [rank, item] : std::span(items.begin(), first_kept)) {
      bytes_ -= item->first.size() + kEntryOverhead;
      entries_.erase(item);
    }
  }

  Entries entries_;
  std::uint64_t shown_ = 0;
  std::uint64_t kept_ = 0;
  std::uint64_t arrivals_ = 0;
  std::size_t java_buckets_ = 16;
  std::size_t bytes_ = 0;
};

/// The words that an n-gram must have, with none for each place that takes any word.
using Pattern = std::vector<std::optional<std::string_view>>;

std::uint32_t positive(const Column& counts, std::size_t row) {
  const std::int32_t count = ColumnView<std::int32_t>(counts)[row];
  if (count < 1)
    throw Error(ErrorCode::kData, "the length, number and precision of n-grams must be positive");
  return count;
}

/// A length stands for as many open places, but no more than the longest sentence could fill.
Pattern pattern_at(const Column& patterns, std::size_t row, std::size_t all_words) {
  if (!patterns.type().is_nested())
    return Pattern(std::min<std::size_t>(positive(patterns, row), all_words + 1));
  const ListRange range = ColumnView<ListRange>(patterns)[row];
  const ColumnView<StringRef> words(patterns.base().child(0));
  Pattern pattern(range.size);
  for (RowId i = 0; i < range.size; ++i) {
    if (words.is_valid(range.offset + i)) pattern[i] = words[range.offset + i].view();
  }
  if (std::ranges::count(pattern, Pattern::value_type()) == 0)
    throw Error(ErrorCode::kData, "the context of context_ngrams needs a NULL, for the word to find");
  return pattern;
}

void count_sentence(const Column& lists, RowId row, const Pattern& pattern, Frequencies& frequencies) {
  if (lists.is_null(row)) return;
  const ListRange range = ColumnView<ListRange>(lists)[row];
  const Column& elements = lists.base().child(0);
  if (elements.type().is_nested()) {
    for (RowId i = 0; i < range.size; ++i) count_sentence(elements, range.offset + i, pattern, frequencies);
    return;
  }
  const ColumnView<StringRef> words(elements);
  StateWriter gram;
  for (std::size_t end = range.size; end >= pattern.size(); --end) {
    std::size_t at = range.offset + end - pattern.size();
    gram.bytes.clear();
    const bool fits = std::ranges::all_of(pattern, [&](const auto& wanted) {
      const std::string_view word = words[at].view();
      if (!wanted) gram.put_array(word);
      return words.is_valid(at++) && wanted.value_or(word) == word;
    });
    if (fits) frequencies.add(gram.bytes);
  }
}

class Grams final : public Summaries<Frequencies> {
 public:
  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    make_room(rows);
    const Column* words = &arguments[0].base();
    while (words->type().is_nested()) words = &words->child(0);
    for (RowId row = 0; row < rows.rows; ++row) {
      if (std::ranges::any_of(arguments, [&](const Column& argument) { return argument.is_null(row); }))
        continue;
      change(rows.groups[row], [&](Frequencies& frequencies) {
        frequencies.configure(positive(arguments[2], row), positive(arguments[3], row));
        count_sentence(arguments[0], row, pattern_at(arguments[1], row, words->size()), frequencies);
      });
    }
  }
};

std::unique_ptr<Accumulator> make_grams(std::span<const Type> /*types*/) { return std::make_unique<Grams>(); }

Column finish_grams(std::span<const Column> states, const Type& type) {
  ColumnBuilder results(type);
  for (std::size_t row = 0; row < states[0].size(); ++row)
    results.append_value(Grams::at(states[0], row).result());
  return results.build();
}

Type bind_grams(std::string_view name, std::vector<Expr>& arguments) {
  const Type words = Type::array(kString);
  const Type& text = arguments[0].type();
  const bool has_context = name == "context_ngrams";
  if (text.kind() != kArray || (has_context && arguments[1].type().kind() != kArray))
    throw Error(ErrorCode::kType, std::string(name) + " takes words in arrays, such as sentences() gives");
  arguments[0] = make_cast(arguments[0], text.element().kind() == kArray ? Type::array(words) : words);
  arguments[1] = has_context ? make_cast(arguments[1], words) : count_argument(name, arguments[1]);
  arguments.resize(4, Expr::integer(1));
  for (Expr& count : std::span(arguments).subspan(2)) count = count_argument(name, count);
  return Type::array(Type::structure({{"ngram", words}, {"estfrequency", kDouble}}));
}

}  // namespace

AggregateFunctions ngram_functions() {
  return {{"ngrams", bind_grams, {make_grams}, finish_grams, {}, 3, 4, true},
          {"context_ngrams", bind_grams, {make_grams}, finish_grams, {}, 3, 4, true}};
}

}  // namespace jaldi
