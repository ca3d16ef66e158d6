#include "operators/formats/text/field_parser.h"

#include <utility>

#include "operators/expression/plain_values.h"
#include "operators/expression/text_parsing.h"
#include "operators/formats/conform.h"
#include "operators/formats/text/field_columns.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::optional<std::int8_t> parse_boolean(std::string_view text, bool extended) {
  if (equals_ignoring_case(text, "true") || (extended && (text == "1" || text == "t" || text == "T")))
    return 1;
  if (equals_ignoring_case(text, "false") || (extended && (text == "0" || text == "f" || text == "F")))
    return 0;
  return std::nullopt;
}

std::string_view unescape(std::string_view text, char escape, StringArena& arena) {
  char* out = arena.allocate(text.size());
  std::size_t size = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char byte = text[at];
    if (byte == escape && at + 1 < text.size()) {
      byte = text[++at];
      if (byte == 'n' || byte == 'r') byte = byte == 'n' ? '\n' : '\r';
    }
    out[size++] = byte;
  }
  return {out, size};
}

class FieldParser {
 public:
  FieldParser(const Buffer& block, TextRanges fields, const Type& type, const TextOptions& options,
              std::size_t level)
      : block_(block), fields_(fields), type_(type), options_(options), level_(level) {}

  [[nodiscard]] Column parse() const {
    switch (type_.kind()) {
      case TypeKind::kString:
      case TypeKind::kVarchar:
      case TypeKind::kChar:
      case TypeKind::kTimestampLocalTz: return conform(parse_strings(), type_);
      case TypeKind::kBinary: return parse_binaries();
      case TypeKind::kArray:
      case TypeKind::kMap: return parse_lists();
      case TypeKind::kStruct: return parse_structs();
      default: return parse_primitives();
    }
  }

 private:
  template <typename T, typename Parse>
  FlatParts parse_parts(Parse parse) const {
    return convert_fields<T>(block_, fields_, [&](std::string_view text) {
      return text == options_.null_text ? std::nullopt : parse(text);
    });
  }

  /// For kernels, which take only a short one. parse_fields() has dropped the fields that spell another.
  [[nodiscard]] std::optional<std::string_view> short_null_text() const {
    if (options_.null_text.size() > PlainSpelling::kLongestNullText) return std::nullopt;
    return options_.null_text;
  }

  [[nodiscard]] Column parse_primitives() const {
    const auto text_at = [block = block_.data<char>(), fields = fields_](std::size_t row) {
      return text_in(block, fields[row]);
    };
    const PlainSpelling plain{.has_timestamps = options_.timestamps.is_empty(),
                              .null_text = short_null_text().value_or("")};
    return parse_texts(fields_.size(), type_, plain, text_at,
                       [&](std::size_t row) { return parse_primitive(text_at(row)); });
  }

  [[nodiscard]] Value parse_primitive(std::string_view text) const {
    constexpr std::size_t kShortestTimestamp = 8;  // Hive's limit, whatever the formats.
    switch (type_.kind()) {
      case TypeKind::kBoolean: return value_or_null(parse_boolean(text, options_.extended_booleans));
      case TypeKind::kTimestamp:
        return text.size() < kShortestTimestamp ? Value() : value_or_null(options_.timestamps.parse(text));
      default: return parse_value(text, type_);
    }
  }

  [[nodiscard]] Column parse_strings() const {
    const char escape = options_.escape.value_or(0);
    return convert_strings(
        block_, fields_, TypeKind::kString, {.null_text = short_null_text()}, !options_.escape,
        [&](std::string_view text) { return text.find(escape) == text.npos || text == options_.null_text; },
        [&](std::string_view text, StringArena& arena) { return StringRef(unescape(text, escape, arena)); });
  }

  [[nodiscard]] Column parse_binaries() const {
    return convert_strings(
        block_, fields_, type_, {.null_text = short_null_text()}, !options_.binary_as_base64,
        [&](std::string_view text) { return text == options_.null_text; },
        [](std::string_view text, StringArena& arena) {
          const auto decoded = decode_base64(text);
          return decoded ? arena.copy(*decoded) : StringRef(text);
        });
  }

  /// Takes the bytes up to the first separator off `rest`, which is missing once it has no separator left.
  TextRange cut_member(TextRange& rest, std::size_t level) const {
    if (rest.size == TextRange::kMissing) return {};
    const char* text = block_.data<char>() + rest.begin;
    std::uint32_t at = 0;
    const char separator = options_.separators[level];
    if (!options_.escape) {
      at = static_cast<std::uint32_t>(std::string_view(text, rest.size).find(separator));
    } else {
      while (at < rest.size && text[at] != separator) at += text[at] == options_.escape ? 2 : 1;
    }
    if (at >= rest.size) return std::exchange(rest, {});
    return {std::exchange(rest, {rest.begin + at + 1, rest.size - at - 1}).begin, at};
  }

  [[nodiscard]] Column parse_lists() const {
    std::vector<TextRange> members;
    const auto split = [&](std::string_view text) {
      const auto first = static_cast<std::uint32_t>(members.size());
      for (TextRange rest = range_in(block_, text); !text.empty() && rest.size != TextRange::kMissing;) {
        members.push_back(cut_member(rest, level_));
      }
      return std::optional(ListRange{first, static_cast<std::uint32_t>(members.size() - first)});
    };
    const FlatParts parts = parse_parts<ListRange>(split);
    const Column elements =
        type_.kind() == TypeKind::kMap
            ? parse_entries(std::move(members), {parts.values.data<ListRange>(), fields_.size()})
            : parse_fields(block_, members, type_.element(), options_, level_ + 1);
    return make_list_column(type_, fields_.size(), parts.values, parts.validity, elements);
  }

  [[nodiscard]] Column parse_entries(std::vector<TextRange> entries, std::span<ListRange> maps) const {
    std::vector<TextRange> key_fields;
    for (TextRange& entry : entries) key_fields.push_back(cut_member(entry, level_ + 1));
    const Schema& pair = type_.element().fields();
    const Column keys = parse_fields(block_, key_fields, pair[0].type, options_, level_ + 2);
    const Column values = parse_fields(block_, entries, pair[1].type, options_, level_ + 2);
    return take(make_struct_column(type_.element(), entries.size(), {}, {keys, values}),
                drop_repeated_keys(keys, maps, /*last_wins=*/false));
  }

  [[nodiscard]] Column parse_structs() const {
    const FlatParts parts =
        parse_parts<TextRange>([&](std::string_view text) { return std::optional(range_in(block_, text)); });
    auto* rests = parts.values.data<TextRange>();
    std::vector<TextRange> members(fields_.size());
    std::vector<Column> columns;
    for (const Field& field : type_.fields()) {
      const bool takes_rest = options_.last_column_takes_rest && &field == &type_.fields().back();
      for (std::size_t row = 0; row < members.size(); ++row) {
        members[row] = takes_rest ? rests[row] : cut_member(rests[row], level_);
      }
      columns.push_back(parse_fields(block_, members, field.type, options_, level_ + 1));
    }
    return make_struct_column(type_, fields_.size(), parts.validity, std::move(columns));
  }

  const Buffer& block_;
  TextRanges fields_;
  const Type& type_;
  const TextOptions& options_;
  std::size_t level_;
};

}  // namespace

Column parse_fields(const Buffer& block, TextRanges fields, const Type& type, const TextOptions& options,
                    std::size_t level) {
  std::vector<TextRange> kept;
  if (options.null_text.size() > PlainSpelling::kLongestNullText) {
    for (const TextRange field : fields)
      kept.push_back(text_in(block, field) == options.null_text ? TextRange() : field);
    fields = kept;
  }
  return FieldParser(block, fields, type, options, level).parse();
}

}  // namespace jaldi
