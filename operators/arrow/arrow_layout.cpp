#include "operators/arrow/arrow_layout.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "runtime/error.h"
#include "runtime/types/native.h"

namespace jaldi {
namespace {

using Form = ArrowLayout::Form;
using enum TypeKind;

constexpr int kMostLevels = 100;

struct PlainFormat {
  std::string_view format;
  Form form;
  std::size_t size;
  TypeKind kind;
  std::int64_t factor = 1;
};

constexpr auto kPlainFormats = std::to_array<PlainFormat>({
    {"n", Form::kNulls, 0, kVoid},
    {"b", Form::kBits, 0, kBoolean},
    {"c", Form::kSigned, 1, kTinyInt},
    {"s", Form::kSigned, 2, kSmallInt},
    {"i", Form::kSigned, 4, kInt},
    {"l", Form::kSigned, 8, kBigInt},
    {"C", Form::kUnsigned, 1, kSmallInt},
    {"S", Form::kUnsigned, 2, kInt},
    {"I", Form::kUnsigned, 4, kBigInt},
    {"e", Form::kFloating, 2, kFloat},
    {"f", Form::kFloating, 4, kFloat},
    {"g", Form::kFloating, 8, kDouble},
    {"u", Form::kBytes, 4, kString},
    {"U", Form::kBytes, 8, kString},
    {"vu", Form::kByteViews, 0, kString},
    {"z", Form::kBytes, 4, kBinary},
    {"Z", Form::kBytes, 8, kBinary},
    {"vz", Form::kByteViews, 0, kBinary},
    {"tdD", Form::kSigned, 4, kDate},
    {"tdm", Form::kSigned, 8, kDate, kNanosPerDay / 1'000'000},
    {"tiM", Form::kSigned, 4, kIntervalYearMonth},
});

[[noreturn]] void refuse(std::string_view format, const std::string& reason) {
  throw Error(ErrorCode::kUnsupported,
              "the Arrow type '" + std::string(format) + "' is not supported: " + reason);
}

ArrowLayout decimal_layout(const char* format) {
  int precision = 0, scale = 0, bits = 128;
  // NOLINTNEXTLINE(cert-err34-c): the ranges are checked.
  const int numbers = std::sscanf(format, "d:%9d,%9d,%9d", &precision, &scale, &bits);
  if (numbers < 2 || precision < 1 || (bits != 32 && bits != 64 && bits != 128 && bits != 256))
    refuse(format, "it is malformed");
  if (precision > Type::kMaxPrecision) refuse(format, "Hive's decimals have at most 38 digits");
  if (scale < 0 || scale > precision) refuse(format, "its scale is out of Hive's range");
  return {Form::kSigned, static_cast<std::size_t>(bits / 8), Type::decimal(precision, scale)};
}

ArrowLayout time_layout(std::string_view format) {
  const std::size_t unit = std::string_view("nums").find(format[2]);
  if (unit == std::string_view::npos) refuse(format, "it is malformed");
  const TypeKind kind = format[1] == 'D'    ? kIntervalDayTime
                        : format.size() > 4 ? kTimestampLocalTz
                                            : kTimestamp;
  return {Form::kSigned, 8, kind, static_cast<std::int64_t>(kPowersOfTen[3 * unit])};
}

std::size_t fixed_size(std::string_view format) {
  int size = -1;
  // NOLINTNEXTLINE(cert-err34-c): the range is checked.
  if (std::sscanf(format.data() + format.find(':'), ":%9d", &size) != 1 || size < 0)
    refuse(format, "it is malformed");
  return size;
}

ArrowLayout flat_layout(const char* text) {
  const std::string_view format = text;
  if (const auto* plain = std::ranges::find(kPlainFormats, format, &PlainFormat::format);
      plain != kPlainFormats.end()) {
    return {plain->form, plain->size, plain->kind, plain->factor};
  }
  if (format == "L") return {Form::kUnsigned, 8, Type::decimal(20, 0)};
  if (format.starts_with("d:")) return decimal_layout(text);
  if (format.starts_with("w:")) return {Form::kFixedBytes, fixed_size(format), kBinary};
  if (format.size() > 2 && (format.starts_with("ts") || format.starts_with("tD"))) return time_layout(format);
  refuse(format, format.starts_with("tt") ? "Hive has no type for a time of day" : "Hive has no such type");
}

ArrowLayout layout_at(const ArrowSchema& schema, int level);

ArrowLayout nested_layout(const ArrowSchema& schema, int level) {
  const std::string_view format = schema.format;
  ArrowLayout layout{Form::kStructs};
  Schema fields;
  for (const ArrowSchema* child : std::span(schema.children, std::max<std::int64_t>(schema.n_children, 0))) {
    const std::string name = child->name ? child->name : "";
    try {
      layout.children.push_back(layout_at(*child, level + 1));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnsupported || format != "+s") throw;
      throw Error(error.code(), "in '" + name + "': " + error.what(), {}, error.hint());
    }
    fields.push_back({name, layout.children.back().type});
  }
  if (format == "+s") {
    layout.type = Type::structure(std::move(fields));
    return layout;
  }
  const bool is_fixed = format.starts_with("+w:");
  if (!is_fixed && format != "+l" && format != "+L" && format != "+m")
    refuse(format, "Hive has no such type");
  if (fields.size() != 1) refuse(format, "it is malformed");
  layout.form = is_fixed ? Form::kFixedLists : Form::kLists;
  layout.size = is_fixed ? fixed_size(format) : format == "+L" ? 8 : 4;
  layout.type = Type::array(fields[0].type);
  if (format != "+m") return layout;
  ArrowLayout& entries = layout.children[0];
  if (entries.form != Form::kStructs || entries.children.size() != 2) refuse(format, "it is malformed");
  if (entries.children[0].type.is_nested()) refuse(format, "the keys of Hive's maps are primitive");
  layout.type = Type::map(entries.children[0].type, entries.children[1].type);
  // Writers name a map's key and value as they like.
  entries.type = layout.type.element();
  return layout;
}

ArrowLayout layout_at(const ArrowSchema& schema, int level) {
  if (!schema.release || !schema.format)
    throw Error(ErrorCode::kInvalid, "an Arrow schema has been released");
  if (level > kMostLevels) throw Error(ErrorCode::kLimit, "an Arrow type nests more than 100 deep");
  if (schema.format[0] == '+') return nested_layout(schema, level);
  ArrowLayout layout = flat_layout(schema.format);
  if (!schema.dictionary) return layout;
  if (!layout.type.is_integer() && layout.form != Form::kUnsigned)
    refuse(schema.format, "a dictionary's codes are integers");
  layout.is_dictionary = true;
  layout.children.push_back(layout_at(*schema.dictionary, level + 1));
  layout.type = layout.children[0].type;
  return layout;
}

}  // namespace

ArrowLayout ArrowLayout::of(const ArrowSchema& schema) { return layout_at(schema, 0); }

}  // namespace jaldi
