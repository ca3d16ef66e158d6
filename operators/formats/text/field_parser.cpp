#include "operators/formats/text/field_parser.h"

#include <utility>

#include "operators/expression/text_parsing.h"
#include "operators/formats/conform.h"
#include "operators/formats/text/field_columns.h"
#include "operators/formats/text/quick_parsing.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Tells whether a field spells NULL, without a branch on its size that could not be predicted.
class NullTest {
 public:
  explicit NullTest(std::string_view null_text) : text_(null_text) {
    const std::size_t size = std::min(null_text.size(), sizeof word_);
    std::memcpy(&word_, null_text.data(), size);
    std::memset(&mask_, 0xFF, size);
  }

  bool operator()(const char* text, std::uint32_t size) const {
    return (((load_word(text) & mask_) ^ word_) | (size ^ text_.size())) == 0 &&
           std::string_view(text, size) == text_;
  }

 private:
  std::string_view text_;
  std::uint64_t word_ = 0;
  std::uint64_t mask_ = 0;
};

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
      case TypeKind::kVoid: return Column::constant(type_, Value(), fields_.size());
      case TypeKind::kBoolean:
        return parse_each<std::int8_t>(
            [&](std::string_view text) { return parse_boolean(text, options_.extended_booleans); });
      case TypeKind::kTinyInt: return parse_integers<std::int8_t>();
      case TypeKind::kSmallInt: return parse_integers<std::int16_t>();
      case TypeKind::kInt: return parse_integers<std::int32_t>();
      case TypeKind::kBigInt: return parse_integers<std::int64_t>();
      case TypeKind::kDecimal:
        return type_.storage() == Storage::kInt64 ? parse_decimals<std::int64_t>()
                                                  : narrowed_if_possible(parse_decimals<Int128>());
      case TypeKind::kFloat: return parse_each<float>(parse_float);
      case TypeKind::kDouble: return parse_each<double>(parse_double, QuickDouble());
      case TypeKind::kString:
      case TypeKind::kVarchar:
      case TypeKind::kChar: return conform(parse_strings(), type_);
      case TypeKind::kBinary: return parse_binaries();
      case TypeKind::kDate: return parse_each<std::int32_t>(parse_date, QuickDate());
      case TypeKind::kTimestamp: return narrowed_if_possible(parse_timestamps());
      case TypeKind::kTimestampLocalTz: return conform(parse_strings(), type_);
      case TypeKind::kIntervalYearMonth: return parse_each<std::int32_t>(parse_year_month_interval);
      case TypeKind::kIntervalDayTime: return parse_each<Int128>(parse_day_time_interval);
      case TypeKind::kArray:
      case TypeKind::kMap: return parse_lists();
      case TypeKind::kStruct: return parse_structs();
    }
    internal_error("a type that text fields cannot have");
  }

 private:
  /// `parse` is for the fields that `quick` passes over.
  template <typename T, typename Parse, typename Quick>
  FlatParts parse_parts(Parse parse, const Quick quick) const {
    const NullTest is_null(options_.null_text);
    return convert_fields<T>(
        block_, fields_,
        [is_null, quick](const char* text, std::uint32_t size, T& out) {
          return !is_null(text, size) && quick(text, size, out);
        },
        [&](std::string_view text) { return text == options_.null_text ? std::nullopt : parse(text); });
  }

  template <typename T, typename Parse, typename Quick = decltype(kNeverQuick)>
  Column parse_each(Parse parse, Quick quick = kNeverQuick) const {
    return Column::flat(type_, fields_.size(), parse_parts<T>(parse, quick));
  }

  template <typename T>
  Column parse_integers() const {
    return parse_each<T>(parse_integer<T>, QuickInteger());
  }

  [[nodiscard]] Column parse_timestamps() const {
    constexpr std::size_t kShortest = 8;  // Hive's limit, whatever the formats.
    const TimestampFormats& formats = options_.timestamps;
    const auto parse = [&](std::string_view text) {
      return text.size() < kShortest ? std::nullopt : formats.parse(text);
    };
    return formats.is_empty() ? parse_each<Int128>(parse, QuickTimestamp()) : parse_each<Int128>(parse);
  }

  template <typename T>
  Column parse_decimals() const {
    return parse_each<T>(
        [&](std::string_view text) { return parse_decimal(text, type_.precision(), type_.scale()); },
        QuickDecimal(type_.precision(), type_.scale()));
  }

  [[nodiscard]] Column parse_strings() const {
    StringArena arena;
    FlatParts parts = parse_parts<StringRef>(
        [&](std::string_view text) {
          return std::optional(StringRef(unescape(text, *options_.escape, arena)));
        },
        [escape = options_.escape](const char* text, std::uint32_t size, StringRef& out) {
          out = StringRef::from_padded(text, size);
          return !escape || std::memchr(text, *escape, size) == nullptr;
        });
    return string_column(TypeKind::kString, fields_.size(), std::move(parts), block_, arena);
  }

  [[nodiscard]] Column parse_binaries() const {
    StringArena arena;
    const auto parse = [&](std::string_view text) {
      const auto decoded = options_.binary_as_base64 ? decode_base64(text) : std::nullopt;
      return std::optional(decoded ? arena.copy(*decoded) : StringRef(text));
    };
    FlatParts parts = parse_parts<StringRef>(parse, kNeverQuick);
    return string_column(type_, fields_.size(), std::move(parts), block_, arena);
  }

  /// Takes the bytes up to the first separator off `rest`, which is missing once it has no separator left.
  TextRange cut_member(TextRange& rest, std::size_t level) const {
    if (rest.size == TextRange::kMissing) return {};
    const char* text = block_.data<char>() + rest.begin;
    std::uint32_t at = 0;
    while (at < rest.size && text[at] != options_.separators[level])
      at += text[at] == options_.escape ? 2 : 1;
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
    const FlatParts parts = parse_parts<ListRange>(split, kNeverQuick);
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
    const FlatParts parts = parse_parts<TextRange>(
        [&](std::string_view text) { return std::optional(range_in(block_, text)); }, kNeverQuick);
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
  return FieldParser(block, fields, type, options, level).parse();
}

}  // namespace jaldi
