#include "operators/formats/json/json_writer.h"

#include <absl/strings/escaping.h>

#include "operators/expression/text_parsing.h"
#include "operators/expression/value_text.h"
#include "operators/formats/text/line_writer.h"

namespace jaldi {
namespace {

class JsonWriter final : public LineWriter {
 public:
  JsonWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties,
             JsonDialect dialect)
      : LineWriter(std::move(file), schema, properties), schema_(schema), rules_(dialect, properties) {}

 private:
  void append_row(std::span<const Column> columns, std::size_t row, std::string& out) override {
    append_object(schema_, columns, row, out);
  }

  void append_object(const Schema& fields, std::span<const Column> members, std::size_t row,
                     std::string& out) {
    out += '{';
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (i > 0) out += ',';
      append_json_string(rules_.key_of(fields[i].name), out);
      out += ':';
      append_value(members[i], row, out);
    }
    out += '}';
  }

  void append_value(const Column& flat, std::size_t row, std::string& out) {
    if (flat.is_null(row)) return void(out += "null");
    if (flat.storage() == Storage::kStruct)
      return append_object(flat.type().fields(), flat.parts().children, row, out);
    if (flat.storage() == Storage::kList) return append_list(flat, row, out);
    const std::string_view text = text_of(flat, row);
    // JSON has no NaN or Infinity.
    const bool is_bare =
        flat.type().kind() == TypeKind::kBoolean || (flat.type().is_numeric() && is_digit(text.back()));
    if (is_bare) return void(out += text);
    append_json_string(text, out);
  }

  void append_list(const Column& flat, std::size_t row, std::string& out) {
    const bool is_map = flat.type().kind() == TypeKind::kMap;
    const ListRange list = flat.values<ListRange>()[row];
    const Column& elements = flat.child(0);
    out += is_map ? '{' : '[';
    for (RowId i = list.offset; i < list.offset + list.size; ++i) {
      if (i > list.offset) out += ',';
      if (is_map) {
        append_json_string(text_of(elements.child(0), i), out);
        out += ':';
      }
      append_value(is_map ? elements.child(1) : elements, i, out);
    }
    out += is_map ? '}' : ']';
  }

  /// Valid until the next call.
  std::string_view text_of(const Column& flat, std::size_t row) {
    const Type& type = flat.type();
    if (type.kind() == TypeKind::kBinary && rules_.binary_as_base64) {
      return text_ = absl::Base64Escape(flat.values<StringRef>()[row].view());
    }
    text_.clear();
    // As Java prints it, a decimal has no trailing zeros.
    const bool is_decimal = type.kind() == TypeKind::kDecimal && !flat.is_null(row);
    (is_decimal ? append_java_text : append_display_text)(flat, row, text_);
    return text_;
  }

  Schema schema_;
  JsonRules rules_;
  std::string text_;
};

}  // namespace

std::unique_ptr<FormatWriter> make_json_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                               const FormatProperties& properties, JsonDialect dialect) {
  return std::make_unique<JsonWriter>(std::move(file), schema, properties, dialect);
}

}  // namespace jaldi
