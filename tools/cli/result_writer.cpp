#include "tools/cli/result_writer.h"

#include <algorithm>
#include <utility>

#include "engine/display_text.h"
#include "operators/expression/value_text.h"
#include "runtime/text.h"
#include "runtime/utf8.h"
#include "tools/cli/json_text.h"

namespace jaldi {
namespace {

using Cells = std::vector<std::string>;

/// On one line, and with nothing that steers a terminal.
std::string cell_text(const Column& column, std::size_t row) {
  std::string text;
  append_display_text(column, row, text);
  const bool is_printable = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  if (!is_printable) text = visible(text);
  return text;
}

std::size_t cell_width(std::string_view text) { return is_ascii(text) ? text.size() : width_of(text); }

void append_padded(std::string_view text, std::size_t width, std::string& out) {
  out.append(text).append(width - cell_width(text), ' ');
}

class HiveWriter final : public ResultWriter {
 public:
  HiveWriter(ResultStyle style, Cells names) : style_(std::move(style)), names_(std::move(names)) {}

  void begin(std::string& out) override {
    if (style_.has_header) out += join(names_, "\t") + "\n";
  }

  void write(const Batch& rows, std::string& out) override {
    if (!style_.escapes_line_ends) return append_display_rows(rows, out);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      std::string line;
      append_display_rows(slice(rows, row, 1), line);
      line.pop_back();
      for (const char c : line) out += c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string_view(&c, 1);
      out += '\n';
    }
  }

 private:
  ResultStyle style_;
  Cells names_;
};

/// Quotes as RFC 4180 does.
class SeparatedWriter final : public ResultWriter {
 public:
  SeparatedWriter(ResultStyle style, Cells names) : style_(std::move(style)), names_(std::move(names)) {}

  void begin(std::string& out) override {
    if (!style_.has_header) return;
    for (const std::string& name : names_) {
      const std::size_t start = out.size();
      quote_from(start, out += name);
      out += &name == &names_.back() ? '\n' : style_.separator;
    }
  }

  void write(const Batch& rows, std::string& out) override {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (const Column& column : rows.columns) {
        if (column.is_null(row)) {
          out += style_.null_text;
        } else {
          const std::size_t start = out.size();
          append_display_text(column, row, out);
          quote_from(start, out);
        }
        out += &column == &rows.columns.back() ? '\n' : style_.separator;
      }
    }
  }

 private:
  void quote_from(std::size_t start, std::string& out) const {
    const std::string_view value = std::string_view(out).substr(start);
    bool is_special = value == style_.null_text;
    for (const char c : value) is_special |= (c == style_.separator) | (c == '"') | (c == '\n') | (c == '\r');
    if (!is_special) return;
    std::string quoted = "\"";
    for (const char c : value) quoted.append(c == '"' ? 2 : 1, c);
    out.replace(start, value.size(), quoted += '"');
  }

  ResultStyle style_;
  Cells names_;
};

/// Holds rows back to learn their widths. A result of more rows than it holds may widen further down.
class BoxWriter final : public ResultWriter {
 public:
  BoxWriter(bool has_header, const Cells& names) : widths_(names.size()), has_header_(has_header) {
    if (!has_header) return;
    for (const std::string& name : names) hold(visible(name));
  }

  void write(const Batch& rows, std::string& out) override {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (const Column& column : rows.columns) hold(cell_text(column, row));
    }
    if (held_.size() >= kHeldCells) flush(out);
  }

  void end(std::string& out) override {
    flush(out);
    append_rule(out);
  }

 private:
  static constexpr std::size_t kHeldCells = 100'000;

  void hold(std::string cell) {
    std::size_t& width = widths_[held_.size() % widths_.size()];
    width = std::max(width, cell_width(cell));
    held_.push_back(std::move(cell));
  }

  void append_rule(std::string& out) const {
    for (const std::size_t width : widths_) out.append("+").append(width + 2, '-');
    out += "+\n";
  }

  void flush(std::string& out) {
    if (!std::exchange(has_begun_, true)) append_rule(out);
    for (std::size_t cell = 0; cell < held_.size();) {
      for (const std::size_t width : widths_) {
        append_padded(held_[cell++], width + 1, out += "| ");
      }
      out += "|\n";
      if (std::exchange(has_header_, false)) append_rule(out);
    }
    held_.clear();
  }

  std::vector<std::size_t> widths_;
  Cells held_;
  bool has_header_;
  bool has_begun_ = false;
};

class VerticalWriter final : public ResultWriter {
 public:
  explicit VerticalWriter(const Cells& names) {
    for (const std::string& name : names)
      width_ = std::max(width_, width_of(names_.emplace_back(visible(name))));
  }

  void write(const Batch& rows, std::string& out) override {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (std::size_t i = 0; i < names_.size(); ++i) {
        append_padded(names_[i], width_ + 2, out);
        out += cell_text(rows.columns[i], row) + "\n";
      }
      out += '\n';
    }
  }

 private:
  Cells names_;
  std::size_t width_ = 0;
};

/// An object a row: each on a line, or all in Beeline's one document.
class JsonResultWriter final : public ResultWriter {
 public:
  JsonResultWriter(bool is_document, const Cells& names) : is_document_(is_document) {
    for (const std::string& name : names) {
      std::string& key = keys_.emplace_back(keys_.empty() ? "{" : ",");
      append_json_text(name, key);
      key += ':';
    }
  }

  void begin(std::string& out) override { out += is_document_ ? R"({"resultset":[)" : ""; }
  void end(std::string& out) override { out += is_document_ ? "]}\n" : ""; }

  void write(const Batch& rows, std::string& out) override {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (is_document_ && std::exchange(has_rows_, true)) out += ',';
      for (std::size_t i = 0; i < keys_.size(); ++i) append_json_value(rows.columns[i], row, out += keys_[i]);
      out += is_document_ ? "}" : "}\n";
    }
  }

 private:
  bool is_document_;
  bool has_rows_ = false;
  Cells keys_;
};

}  // namespace

std::unique_ptr<ResultWriter> make_result_writer(const ResultStyle& style, std::vector<std::string> names) {
  using enum ResultStyle::Layout;
  switch (style.layout) {
    case kHive: return std::make_unique<HiveWriter>(style, std::move(names));
    case kTable: return std::make_unique<BoxWriter>(style.has_header, names);
    case kVertical: return std::make_unique<VerticalWriter>(names);
    case kSeparated: return std::make_unique<SeparatedWriter>(style, std::move(names));
    default: return std::make_unique<JsonResultWriter>(style.layout == kJsonDocument, names);
  }
}

}  // namespace jaldi
