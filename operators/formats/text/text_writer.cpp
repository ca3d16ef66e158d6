#include "operators/formats/text/text_writer.h"

#include <absl/strings/escaping.h>

#include <bitset>

#include "operators/expression/text_printing.h"
#include "operators/expression/value_text.h"
#include "operators/formats/text/line_writer.h"

namespace jaldi {
namespace {

class TextWriter final : public LineWriter {
 public:
  TextWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties,
             TextOptions options)
      : LineWriter(std::move(file), schema, properties), options_(std::move(options)) {
    if (!options_.escape) return;
    const std::string special = options_.separators + options_.delimiter[0] + *options_.escape +
                                (options_.escape_line_breaks ? "\r\n" : "");
    for (const unsigned char byte : special) needs_escape_.set(byte);
  }

 private:
  void append_row(std::span<const Column> columns, std::size_t row, std::string& out) override {
    for (const Column& column : columns) {
      if (&column != columns.data()) out += options_.delimiter;
      append_value(column, row, 1, out);
    }
  }

  void append_members(std::span<const Column> members, std::size_t row, std::size_t level,
                      std::string& out) const {
    for (const Column& member : members) {
      if (&member != members.data()) out += options_.separators[level];
      append_value(member, row, level + 1, out);
    }
  }

  void append_value(const Column& flat, std::size_t row, std::size_t level, std::string& out) const {
    if (flat.is_null(row)) {
      out += options_.null_text;
    } else if (flat.storage() == Storage::kString) {
      append_string(flat.values<StringRef>()[row].view(), flat.type(), out);
    } else if (flat.storage() == Storage::kStruct) {
      append_members(flat.parts().children, row, level, out);
    } else if (flat.storage() == Storage::kList) {
      const ListRange list = flat.values<ListRange>()[row];
      for (RowId i = 0; i < list.size; ++i) {
        if (i > 0) out += options_.separators[level];
        append_value(flat.child(0), list.offset + i, level + 1, out);
      }
    } else {
      append_display_text(flat, row, out);
    }
  }

  void append_string(std::string_view value, const Type& type, std::string& out) const {
    if (type.kind() == TypeKind::kBinary) return append_binary(value, out);
    std::string padded;
    if (type.kind() == TypeKind::kChar) {
      append_char(value, type.length(), padded);
      value = padded;
    }
    if (!options_.escape) return void(out += value);
    for (const char byte : value) {
      if (!needs_escape_[static_cast<unsigned char>(byte)]) {
        out += byte;
      } else {
        out += {*options_.escape, byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte};
      }
    }
  }

  void append_binary(std::string_view bytes, std::string& out) const {
    if (!options_.binary_as_base64) return void(out += bytes);
    const std::string encoded = absl::Base64Escape(bytes);
    out.append(encoded, 0, encoded.find('='));  // Hive leaves the padding out.
  }

  TextOptions options_;
  std::bitset<256> needs_escape_;
};

}  // namespace

std::unique_ptr<FormatWriter> make_text_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                               const FormatProperties& properties, TextOptions options) {
  return std::make_unique<TextWriter>(std::move(file), schema, properties, std::move(options));
}

}  // namespace jaldi
