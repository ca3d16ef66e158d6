#include "operators/expression/like_pattern.h"
#include "operators/expression/logic.h"
#include "operators/expression/row_kernel.h"
#include "operators/expression/selection.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/list_members.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/text/text_splitter.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

/// Compiles a pattern again only when it differs from the last row's.
template <typename Pattern>
class LastPattern {
 public:
  LastPattern() = default;
  /// A copy starts empty, so that drivers share no state.
  LastPattern(const LastPattern& /*other*/) {}

  Pattern& get(const StringRef& text) {
    if (!pattern_ || text != known_) {
      pattern_.emplace(text.view());
      known_ = StringRef(text_ = text.view());
    }
    return *pattern_;
  }

 private:
  std::string text_;
  StringRef known_;
  std::optional<Pattern> pattern_;
};

struct LikeKernel {
  Column operator()(const KernelInput& input) {
    const Column& written = input.arguments[1];
    if (written.encoding() != Encoding::kConstant)
      return map_rows(
          input, [&](Text text, Text pattern) { return patterns.get(StringRef(pattern)).matches(text); });
    const LikePattern& pattern = patterns.get(*written.base().values<StringRef>());
    const Column texts = input.arguments[0].flatten();
    return truth_column(input.rows, combined_validity(input.arguments, input.rows),
                        [&](Selection rows, RowId* out) {
                          return pattern.select({texts.values<StringRef>(), rows.size}, out);
                        });
  }

  LastPattern<LikePattern> patterns;
};

void rlike(CallRow& row) {
  row.give_integer(!row.text(1).empty() && row.prepared<JavaRegex>(1).find(row.text(0)));
}

void regexp_extract(CallRow& row) {
  JavaRegex& regex = row.prepared<JavaRegex>(1);
  if (!regex.find(row.text(0))) return row.give_text({});
  if (const auto group = regex.group(row.argument_count() == 3 ? static_cast<int>(row.integer(2)) : 1))
    row.give_piece(*group);
}

/// Reads what follows a $: {name}, or as many digits as still number a group.
std::optional<int> take_group_reference(Text& rest, const JavaRegex& regex) {
  if (const std::size_t close = rest.starts_with('{') ? rest.find('}') : Text::npos; close != Text::npos) {
    return regex.group_named(std::exchange(rest, rest.substr(close + 1)).substr(1, close - 1));
  }
  std::optional<int> number;
  for (; !rest.empty() && is_digit(rest[0]); rest.remove_prefix(1)) {
    const int longer = number.value_or(0) * 10 + (rest[0] - '0');
    if (number && longer > regex.group_count()) break;
    number = longer;
  }
  return number;
}

/// Literal text, and then a group unless this is the last.
struct ReplacementPart {
  std::string text;
  std::optional<int> group;
};

std::vector<ReplacementPart> read_replacement(const Text replacement, const JavaRegex& regex) {
  std::vector<ReplacementPart> parts(1);
  for (Text rest = replacement; !rest.empty();) {
    const char c = rest[0];
    rest.remove_prefix(1);
    if (c != '\\' && c != '$') {
      parts.back().text += c;
    } else if (c == '\\' && !rest.empty()) {
      parts.back().text += std::exchange(rest, rest.substr(1))[0];
    } else if ((parts.back().group = take_group_reference(rest, regex))) {
      parts.emplace_back();
    } else {
      throw Error(ErrorCode::kInvalid, "bad replacement '" + std::string(replacement) +
                                           "': $ must name a group, and \\ needs a character");
    }
  }
  return parts;
}

/// As in Java, a bad replacement goes unnoticed until something matches.
template <bool kAll>
void regexp_replace(CallRow& row) {
  const Text text = row.text(0);
  JavaRegex& regex = row.prepared<JavaRegex>(1);
  if (!regex.find(text)) return row.give_piece(text);
  const auto& parts = row.prepared(1, 2, [&] { return read_replacement(row.text(2), regex); });
  std::string& out = row.buffer();
  const char* copied = text.begin();
  do {
    const Text match = regex.match();
    out += Text(std::exchange(copied, match.end()), match.begin());
    for (const ReplacementPart& part : parts) {
      if (!part.text.empty()) out += part.text;
      if (part.group) out += regex.group(*part.group).value_or("");
    }
    check_text_size(out.size());
  } while (kAll && regex.find_next());
  row.give_text(out += Text(copied, text.end()));
}

std::optional<Type> resolve_split(Arguments& arguments) {
  const bool fits = arguments.size() == 2 && cast_arguments(arguments, std::array{kString, kString});
  return fits ? std::optional(Type::array(kString)) : std::nullopt;
}

Column column_of_pieces(const Pieces& pieces, const Column& source, Buffer validity = {}) {
  FlatParts parts{.values = pieces.values(), .validity = std::move(validity)};
  share_string_data(source, parts);
  return Column::flat(kString, pieces.size(), std::move(parts));
}

struct SplitKernel {
  Column operator()(const KernelInput& input) {
    const ColumnView<StringRef> texts(input.arguments[0]), separators(input.arguments[1]);
    FlatParts lists{.values = Buffer::of<ListRange>(input.rows),
                    .validity = combined_validity(input.arguments, input.rows)};
    Pieces pieces;
    pieces.room(input.rows);
    for (std::size_t row = 0; row < input.rows; ++row) {
      const auto offset = static_cast<std::uint32_t>(pieces.size());
      if (texts.is_valid(row) && separators.is_valid(row))
        splitters.get(separators[row]).split(texts[row].view(), pieces);
      lists.values.data<ListRange>()[row] = {offset, static_cast<std::uint32_t>(pieces.size() - offset)};
    }
    lists.children = {column_of_pieces(pieces, input.arguments[0])};
    return Column::flat(input.type, input.rows, std::move(lists));
  }

  LastPattern<TextSplitter> splitters;
};

/// As in Hive, a NULL text gives an empty map, and a NULL separator stands for the default one.
class TextToMapKernel {
 public:
  Column operator()(const KernelInput& input) {
    const ColumnView<StringRef> texts(input.arguments[0]), commas(input.arguments[1]),
        colons(input.arguments[2]);
    const StringRef comma(","), colon(":");
    FlatParts lists{.values = Buffer::of<ListRange>(input.rows)};
    Pieces pairs, keys, values;
    for (Pieces* pieces : {&keys, &values}) pieces->room(input.rows);
    std::vector<bool> has_value;
    for (std::size_t row = 0; row < input.rows; ++row) {
      pairs.keep_until(pairs.room(1) - pairs.size());
      if (texts.is_valid(row))
        pair_splitters_.get(commas.is_valid(row) ? commas[row] : comma).split(texts[row].view(), pairs);
      std::span found(pairs.values().data<StringRef>(), pairs.size());
      while (!found.empty() && found.back().size() == 0 && pairs.size() > 1)
        found = found.first(found.size() - 1);
      lists.values.data<ListRange>()[row] = {static_cast<RowId>(keys.size()),
                                             static_cast<RowId>(found.size())};
      for (const StringRef& pair : found) {
        const Text text = pair.view();
        const auto cut = key_splitters_.get(colons.is_valid(row) ? colons[row] : colon).first_separator(text);
        keys.add(cut ? Text(text.begin(), cut->begin()) : text);
        values.add({cut ? cut->end() : text.end(), text.end()});
        has_value.push_back(cut.has_value());
      }
    }
    const Buffer validity =
        std::ranges::count(has_value, false) == 0
            ? Buffer()
            : make_bitmap_from(has_value.size(), [&](std::size_t i) -> bool { return has_value[i]; });
    return maps_of_entries(input.type, input.rows, std::move(lists),
                           column_of_pieces(keys, input.arguments[0]),
                           column_of_pieces(values, input.arguments[0], validity));
  }

 private:
  LastPattern<TextSplitter> pair_splitters_, key_splitters_;
};

std::optional<Type> resolve_text_to_map(Arguments& arguments) {
  if (arguments.empty() || !cast_arguments(arguments, std::array{kString, kString, kString}))
    return std::nullopt;
  if (arguments.size() == 1) arguments.push_back(Expr::string(","));
  if (arguments.size() == 2) arguments.push_back(Expr::string(":"));
  return Type::map(kString, kString);
}

}  // namespace

void register_pattern_functions(FunctionRegistry& registry) {
  registry.add(
      {.name = "like", .parameters = {kString, kString}, .result = kBoolean, .kernel = LikeKernel()},
      "text LIKE pattern: whether all the text matches, where _ is any character and % any run of them.");
  add_row_functions(registry,
                    {
                        {"rlike",
                         {kString, kString},
                         kBoolean,
                         rlike,
                         "text RLIKE regex: whether a part of the text matches a Java regular expression."},
                        {"regexp_extract",
                         {kString, kString, kInt},
                         kString,
                         regexp_extract,
                         "regexp_extract(text, regex[, group]): a group of the first match, by default group "
                         "1; '' if nothing matches.",
                         1},
                        {"regexp_replace",
                         {kString, kString, kString},
                         kString,
                         regexp_replace<true>,
                         "regexp_replace(text, regex, new): the text with each match replaced. $1 in the new "
                         "text stands for group 1."},
                        {"regexp_replace_first", {kString, kString, kString}, kString, regexp_replace<false>},
                    });
  registry.add_alias("regexp", "rlike");
  registry.add({.name = "split", .resolve = resolve_split, .kernel = SplitKernel()},
               "split(text, regex): an array of the pieces between matches.");
  registry.add(
      {.name = "str_to_map", .resolve = resolve_text_to_map, .kernel = TextToMapKernel(), .strict = false},
      "str_to_map(text[, between_pairs[, after_key]]): the map that 'a:1,b:2' spells. The separators are "
      "regular expressions.");
}

}  // namespace jaldi
