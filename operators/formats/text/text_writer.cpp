#include "operators/formats/text/text_writer.h"

#include <absl/strings/escaping.h>

#include <bitset>

#include "operators/expression/text_printing.h"
#include "operators/expression/value_text.h"

namespace jaldi {
namespace {

constexpr std::size_t kFlushBytes = 256 << 10;

class TextWriter final : public FormatWriter {
 public:
  TextWriter(std::unique_ptr<OutputFile> file, TextOptions options)
      : file_(std::move(file)), options_(std::move(options)) {
    if (!options_.escape) return;
    const std::string special =
        options_.separators + *options_.escape + (options_.escape_line_breaks ? "\r\n" : "");
    for (const unsigned char byte : special) needs_escape_.set(byte);
  }

  void write(const Batch& batch) override {
    std::vector<Column> columns;
    for (const Column& column : batch.columns) columns.push_back(column.flatten());
    for (std::size_t row = 0; row < batch.rows; ++row) {
      append_members(columns, row, 0);
      text_ += '\n';
      if (text_.size() >= kFlushBytes) flush();
    }
  }

  [[nodiscard]] std::size_t buffered_bytes() const override { return text_.capacity(); }

  void flush() override {
    file_->write(text_);
    text_.clear();
  }

  void close() override {
    flush();
    file_->close();
  }

 private:
  void append_members(std::span<const Column> members, std::size_t row, std::size_t level) {
    for (const Column& member : members) {
      if (&member != members.data()) text_ += options_.separators[level];
      append_value(member, row, level + 1);
    }
  }

  void append_value(const Column& flat, std::size_t row, std::size_t level) {
    if (flat.is_null(row)) {
      text_ += options_.null_text;
    } else if (flat.storage() == Storage::kString) {
      append_string(flat.values<StringRef>()[row].view(), flat.type());
    } else if (flat.storage() == Storage::kStruct) {
      append_members(flat.parts().children, row, level);
    } else if (flat.storage() == Storage::kList) {
      const ListRange list = flat.values<ListRange>()[row];
      for (RowId i = 0; i < list.size; ++i) {
        if (i > 0) text_ += options_.separators[level];
        append_value(flat.child(0), list.offset + i, level + 1);
      }
    } else {
      append_display_text(flat, row, text_);
    }
  }

  void append_string(std::string_view value, const Type& type) {
    if (type.kind() == TypeKind::kBinary) return append_binary(value);
    std::string padded;
    if (type.kind() == TypeKind::kChar) {
      append_char(value, type.length(), padded);
      value = padded;
    }
    if (!options_.escape) return void(text_ += value);
    for (const char byte : value) {
      if (!needs_escape_[static_cast<unsigned char>(byte)]) {
        text_ += byte;
      } else {
        text_ += {*options_.escape, byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte};
      }
    }
  }

  void append_binary(std::string_view bytes) {
    if (!options_.binary_as_base64) return void(text_ += bytes);
    const std::string encoded = absl::Base64Escape(bytes);
    text_.append(encoded, 0, encoded.find('='));  // Hive leaves the padding out.
  }

  std::unique_ptr<OutputFile> file_;
  TextOptions options_;
  std::bitset<256> needs_escape_;
  std::string text_;
};

}  // namespace

std::unique_ptr<FormatWriter> make_text_writer(std::unique_ptr<OutputFile> file, TextOptions options) {
  return std::make_unique<TextWriter>(std::move(file), std::move(options));
}

}  // namespace jaldi
