#include "operators/formats/json/json_columns.h"

#include <numeric>

#include "operators/formats/conform.h"
#include "operators/formats/json/json_coercion.h"
#include "operators/formats/json/member_finder.h"
#include "operators/formats/text/field_columns.h"
#include "operators/formats/text/quick_values.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

class JsonConverter {
 public:
  JsonConverter(const TextBlocks& blocks, const JsonIndex& index, const std::string& column,
                const JsonRules& rules)
      : blocks_(blocks),
        block_(blocks.buffer()),
        index_(index),
        column_(column),
        rules_(rules),
        loose_(rules.conventions, blocks, column) {}

  [[nodiscard]] Column convert(TextRanges fields, const Type& type) const {
    switch (type.storage()) {
      case Storage::kString: return strings(fields, type);
      case Storage::kList: return lists(fields, type);
      case Storage::kStruct: return structs(fields, type);
      default:
        const QuotedSpelling spelling{.plain = {.has_leading_zeros = !loose_.is_guessed(),
                                                .has_timestamps = rules_.timestamps.is_empty(),
                                                .null_text = "null"},
                                      .ignores_utc_mark = rules_.dialect == JsonDialect::kByPath};
        return convert_values(block_, fields, type, spelling,
                              [&](std::string_view json) { return primitive(json, type); });
    }
  }

 private:
  /// Throws, unless the rules make such a value NULL.
  void refuse(std::string_view json, const Type& type) const {
    if (rules_.dialect == JsonDialect::kByPath) loose_.refuse(json, type);
    if (rules_.ignores_malformed) return;
    throw blocks_.error_at(json.data(), "the value " + quoted_excerpt(json) + " of column '" + column_ +
                                            "' cannot be read as " + type.to_string());
  }

  [[nodiscard]] Value primitive(std::string_view json, const Type& type) const {
    if (rules_.dialect == JsonDialect::kByPath) {
      const std::string_view text = json[0] == '"' ? trim(json.substr(1, json.size() - 2)) : json;
      if (json[0] != '"' && type.is_numeric()) return loose_.parse_plain_number(json, type);
      return text.empty() ? Value() : loose_.parse(text, type);
    }
    const std::optional<Value> value = coerce_json(json, type, rules_);
    if (!value) refuse(json, type);
    return value.value_or(Value());
  }

  [[nodiscard]] Column strings(TextRanges fields, const Type& type) const {
    const bool decodes = type.kind() == TypeKind::kBinary && rules_.binary_as_base64;
    const auto is_plain = [decodes, index = index_](std::string_view json) {
      return !decodes && json[0] == '"' && index.find_string_special(json.data() + 1) == &json.back();
    };
    std::string text;
    const auto parse = [&](std::string_view json, StringArena& arena) -> std::optional<StringRef> {
      if (json == "null") return std::nullopt;
      text.clear();
      json[0] == '"' ? append_json_string_value(json, text) : void(text = json_as_text(json, rules_.dialect));
      return decodes ? arena.copy(decode_base64(text).value_or(text)) : arena.copy(text);
    };
    const Type stored = type.is_text() ? TypeKind::kString : type;
    return conform(convert_strings(block_, fields, stored, {'"'}, /*are_all_plain=*/false, is_plain, parse),
                   type);
  }

  /// Whether the value opens so. If not, it is NULL or refused.
  [[nodiscard]] bool opens_with(char bracket, std::string_view json, const Type& type) const {
    if (json[0] == bracket) return true;
    if (json != "null" && (rules_.dialect != JsonDialect::kOpenx || json != "\"\"")) refuse(json, type);
    return false;
  }

  [[nodiscard]] Column lists(TextRanges fields, const Type& type) const {
    const bool is_map = type.kind() == TypeKind::kMap;
    const bool wraps_single_values = !is_map && rules_.dialect == JsonDialect::kOpenx;
    std::vector<TextRange> keys;
    std::vector<TextRange> values;
    const auto split = [&](std::string_view json) -> std::optional<ListRange> {
      const auto first = static_cast<std::uint32_t>(values.size());
      if (wraps_single_values && json[0] != '[' && json != "null" && json != "\"\"") {
        values.push_back(range_in(block_, json));
      } else if (opens_with(is_map ? '{' : '[', json, type)) {
        for_each_json_member(index_, json, [&](std::string_view key, std::string_view value) {
          if (is_map) keys.push_back(range_in(block_, key));
          values.push_back(range_in(block_, value));
        });
      } else {
        return std::nullopt;
      }
      return ListRange{first, static_cast<std::uint32_t>(values.size() - first)};
    };
    const FlatParts parts = convert_fields<ListRange>(block_, fields, split);
    const Column elements =
        is_map ? entries(keys, values, type.element(), {parts.values.data<ListRange>(), fields.size()})
               : convert(values, type.element());
    return make_list_column(type, fields.size(), parts.values, parts.validity, elements);
  }

  [[nodiscard]] Column entries(TextRanges key_fields, TextRanges value_fields, const Type& entry,
                               std::span<ListRange> maps) const {
    Column keys = convert(key_fields, entry.fields()[0].type);
    if (rules_.dialect == JsonDialect::kOpenx && rules_.ignores_case && keys.type().is_text())
      keys = in_lower_case(keys.flatten());
    const Column pairs =
        make_struct_column(entry, keys.size(), {}, {keys, convert(value_fields, entry.fields()[1].type)});
    return take(pairs, drop_repeated_keys(keys, maps, /*last_wins=*/true));
  }

  [[nodiscard]] Column in_lower_case(const Column& texts) const {
    StringArena arena;
    FlatParts parts{.values = Buffer::of<StringRef>(texts.size())};
    for (std::size_t row = 0; row < texts.size(); ++row) {
      parts.values.data<StringRef>()[row] = arena.copy(to_lower(texts.values<StringRef>()[row].view()));
    }
    parts.string_data = arena.blocks();
    return Column::flat(texts.type(), texts.size(), std::move(parts));
  }

  [[nodiscard]] Column structs(TextRanges fields, const Type& type) const {
    std::vector<std::size_t> all(type.fields().size());
    std::iota(all.begin(), all.end(), 0);
    MemberFinder finder(type.fields(), all, rules_, blocks_);
    std::vector<TextRange> slots(fields.size() * finder.slots());
    Buffer validity = make_bitmap_from(fields.size(), [&](std::size_t row) {
      if (fields[row].size == TextRange::kMissing) return false;
      const std::string_view json = blocks_.text().substr(fields[row].begin, fields[row].size);
      JsonScanner scanner(index_, json.end(), JsonSyntax::kWithNan);
      return opens_with('{', json, type) &&
             finder.find(scanner, json.data(), &slots[row * finder.slots()]) != nullptr;
    });
    std::vector<Column> columns;
    std::vector<TextRange> members(fields.size());
    for (const std::size_t field : all) {
      for (std::size_t row = 0; row < members.size(); ++row)
        members[row] = slots[row * finder.slots() + field];
      columns.push_back(convert(members, type.fields()[field].type));
    }
    return make_struct_column(type, fields.size(), std::move(validity), std::move(columns));
  }

  const TextBlocks& blocks_;
  const Buffer& block_;
  const JsonIndex& index_;
  const std::string& column_;
  const JsonRules& rules_;
  LooseParser loose_;
};

}  // namespace

Column json_column(const TextBlocks& blocks, const JsonIndex& index, TextRanges fields, const Field& column,
                   const JsonRules& rules) {
  return JsonConverter(blocks, index, column.name, rules).convert(fields, column.type);
}

}  // namespace jaldi
