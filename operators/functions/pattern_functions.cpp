#include "operators/expression/coercion.h"
#include "operators/expression/like_pattern.h"
#include "operators/expression/selection.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/families.h"
#include "operators/functions/java_regex.h"
#include "operators/functions/text_splitter.h"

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

  Pattern& get(Text text) {
    if (!pattern_ || text != text_) {
      pattern_.emplace(text);
      text_ = text;
    }
    return *pattern_;
  }

 private:
  std::string text_;
  std::optional<Pattern> pattern_;
};

template <typename Pattern>
Kernel with_patterns(Column (*kernel)(const KernelInput&, LastPattern<Pattern>&)) {
  return [kernel, patterns = LastPattern<Pattern>()](const KernelInput& input) mutable {
    return kernel(input, patterns);
  };
}

Column like(const KernelInput& input, LastPattern<LikePattern>& patterns) {
  const Column& written = input.arguments[1];
  if (written.encoding() != Encoding::kConstant) {
    return map_rows(input, [&](Text text, Text pattern) { return patterns.get(pattern).matches(text); });
  }
  const LikePattern& pattern = patterns.get(written.base().values<StringRef>()->view());
  const Column texts = input.arguments[0].flatten();
  return truth_column(input.rows, combined_validity(input.arguments, input.rows),
                      [&](Selection rows, RowId* out) {
                        return pattern.select({texts.values<StringRef>(), rows.size}, out);
                      });
}

Column rlike(const KernelInput& input, LastPattern<JavaRegex>& patterns) {
  return map_rows(
      input, [&](Text text, Text pattern) { return !pattern.empty() && patterns.get(pattern).find(text); });
}

Column regexp_extract(const KernelInput& input, LastPattern<JavaRegex>& patterns) {
  return map_rows(input, [&](Text text, Text pattern, std::int32_t group) {
    JavaRegex& regex = patterns.get(pattern);
    return regex.find(text) ? regex.group(group) : text.substr(0, 0);
  });
}

Expr rewrite_default_group(std::vector<Expr>& arguments) {
  if (arguments.size() == 2) arguments.push_back(Expr::literal(Value::integer(1), kInt));
  return {};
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

void append_replacement(const Text replacement, const JavaRegex& regex, std::string& out) {
  for (Text rest = replacement; !rest.empty();) {
    const char c = rest[0];
    rest.remove_prefix(1);
    if (c != '\\' && c != '$') {
      out += c;
    } else if (c == '\\' && !rest.empty()) {
      out += std::exchange(rest, rest.substr(1))[0];
    } else if (const auto group = take_group_reference(rest, regex)) {
      out += regex.group(*group).value_or("");
    } else {
      throw Error(ErrorCode::kInvalid, "bad replacement '" + std::string(replacement) +
                                           "': $ must name a group, and \\ needs a character");
    }
  }
}

Column regexp_replace(const KernelInput& input, LastPattern<JavaRegex>& patterns) {
  return map_rows(input, [&](TextBuffer out, Text text, Text pattern, Text replacement) {
    JavaRegex& regex = patterns.get(pattern);
    const char* copied = text.begin();
    for (bool found = regex.find(text); found; found = regex.find_next()) {
      const Text match = *regex.group(0);
      out.append(std::exchange(copied, match.end()), match.begin());
      append_replacement(replacement, regex, out);
      check_text_size(out.size());
    }
    return NewText{out.append(copied, text.end())};
  });
}

std::optional<Type> resolve_split(std::vector<Expr>& arguments) {
  if (arguments.size() != 2 || arguments[0].type().is_nested() || arguments[1].type().is_nested())
    return std::nullopt;
  cast_all(arguments, kString);
  return Type::array(kString);
}

Column split(const KernelInput& input, LastPattern<TextSplitter>& patterns) {
  const ColumnView<StringRef> texts(input.arguments[0]), separators(input.arguments[1]);
  FlatParts lists{.values = Buffer::of<ListRange>(input.rows),
                  .validity = combined_validity(input.arguments, input.rows)};
  Pieces pieces;
  pieces.room(input.rows);
  for (std::size_t row = 0; row < input.rows; ++row) {
    const auto offset = static_cast<std::uint32_t>(pieces.size());
    if (texts.is_valid(row) && separators.is_valid(row))
      patterns.get(separators[row].view()).split(texts[row].view(), pieces);
    lists.values.data<ListRange>()[row] = {offset, static_cast<std::uint32_t>(pieces.size() - offset)};
  }
  FlatParts elements{.values = pieces.values()};
  share_string_data(input.arguments[0], elements);
  lists.children = {Column::flat(kString, pieces.size(), std::move(elements))};
  return Column::flat(input.type, input.rows, std::move(lists));
}

}  // namespace

void register_pattern_functions(FunctionRegistry& registry) {
  registry.add(
      {.name = "like", .parameters = {kString, kString}, .result = kBoolean, .kernel = with_patterns(like)},
      "text LIKE pattern: whether all the text matches, where _ is any character and % any run of them.");
  registry.add(
      {.name = "rlike", .parameters = {kString, kString}, .result = kBoolean, .kernel = with_patterns(rlike)},
      "text RLIKE regex: whether a part of the text matches a Java regular expression.");
  registry.add_alias("regexp", "rlike");
  registry.add({.name = "regexp_extract",
                .parameters = {kString, kString, kInt},
                .result = kString,
                .kernel = with_patterns(regexp_extract)},
               "regexp_extract(text, regex[, group]): a group of the first match, by default group 1; '' if "
               "nothing matches.");
  registry.add_rewrite("regexp_extract", rewrite_default_group, {});
  registry.add({.name = "regexp_replace",
                .parameters = {kString, kString, kString},
                .result = kString,
                .kernel = with_patterns(regexp_replace)},
               "regexp_replace(text, regex, new): the text with each match replaced. $1 in the new text "
               "stands for group 1.");
  registry.add({.name = "split", .resolve = resolve_split, .kernel = with_patterns(split)},
               "split(text, regex): an array of the pieces between matches.");
}

}  // namespace jaldi
