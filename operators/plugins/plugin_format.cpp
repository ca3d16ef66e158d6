#include "operators/plugins/plugin_format.h"

#include <algorithm>

#include "operators/formats/batch_split_reader.h"
#include "operators/formats/conform.h"
#include "operators/formats/text/line_file.h"
#include "operators/formats/text/line_writer.h"
#include "operators/plugins/plugin_call.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

/// A plug-in's format as one table uses it on one file.
struct FormatUse {
  const JaldiFormat& format;
  Schema schema;
  FormatProperties properties;
  /// Empty for a file that is being written.
  std::string path;

  [[nodiscard]] std::string culprit() const {
    return "the format " + std::string(format.name) + (path.empty() ? "" : ", reading " + path + ",");
  }
};

/// Lends a file to callbacks, through which no exception may pass.
class LentFile : private JaldiFile {
 public:
  explicit LentFile(const InputFile& input)
      : JaldiFile{input.size(), read_part, append_part}, input_(&input) {}
  explicit LentFile(OutputFile& output) : JaldiFile{0, read_part, append_part}, output_(&output) {}

  /// Calls `work(file)`, and throws what the file did meanwhile in place of the plug-in's own report.
  template <typename Work>
  void use(Work work) const {
    try {
      work(static_cast<const JaldiFile*>(this));
    } catch (const Error&) {
      if (!failure_) throw;
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <typename Action>
  static int attempt(const JaldiFile* file, Action action) noexcept {
    const auto& self = *static_cast<const LentFile*>(file);
    try {
      action(self);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ ? 1 : 0;
  }

  static int read_part(const JaldiFile* file, std::uint64_t offset, std::size_t bytes, void* out) {
    return attempt(file, [&](const LentFile& self) {
      if (!self.input_) throw Error(ErrorCode::kInvalid, "a plug-in read from a file that it is writing");
      self.input_->read_at(offset, bytes, out);
    });
  }

  static int append_part(const JaldiFile* file, const void* data, std::size_t bytes) {
    return attempt(file, [&](const LentFile& self) {
      if (!self.output_) throw Error(ErrorCode::kInvalid, "a plug-in wrote to a file that it is reading");
      self.output_->write({static_cast<const char*>(data), bytes});
    });
  }

  const InputFile* input_ = nullptr;
  OutputFile* output_ = nullptr;
  mutable std::exception_ptr failure_;
};

class PluginReader : public BatchSplitReader {
 protected:
  explicit PluginReader(const FormatUse& use)
      : use_(use),
        layout_(plugin_layout(Type::structure(use.schema))),
        call_(use.culprit(), use.schema, use.properties) {}

  [[nodiscard]] Batch rows_of(const Column& structs) const {
    if (structs.may_have_nulls()) call_.fail("a whole row is NULL");
    Batch rows{.rows = structs.size()};
    for (const Field& field : use_.schema)
      rows.columns.push_back(conform(structs.child(rows.columns.size()), field.type));
    return rows;
  }

  const FormatUse& use_;
  const ArrowLayout layout_;
  PluginCall call_;
};

class PluginLineReader final : public PluginReader {
 public:
  PluginLineReader(const FormatUse& use, LineReader lines) : PluginReader(use), lines_(std::move(lines)) {}

 private:
  std::optional<Batch> next_batch() override {
    const std::span<LineReader::Line> block = lines_.next_block();
    if (block.empty()) return std::nullopt;
    // They point into the block, which outlasts the call.
    const Column texts =
        tabulate_column<StringRef>(TypeKind::kString, block.size(), {},
                                   [&](std::size_t line) { return StringRef(lines_.text_of(block[line])); });
    return rows_of(call_.fetch(layout_, use_.format.parse_lines, export_column(texts).get()));
  }

  LineReader lines_;
};

class PluginLineFile final : public LineFile {
 public:
  PluginLineFile(std::unique_ptr<InputFile> file, FormatUse use)
      : LineFile(std::move(file), use.properties, {}), use_(std::move(use)) {}

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(
      std::size_t split, std::span<const std::size_t> /*columns*/) const override {
    return std::make_unique<PluginLineReader>(use_, lines_of(split));
  }

 private:
  FormatUse use_;
};

class PluginLineWriter final : public LineWriter {
 public:
  PluginLineWriter(std::unique_ptr<OutputFile> file, const FormatUse& use)
      : LineWriter(std::move(file), use.schema, use.properties),
        use_(use),
        call_(use.culprit(), use.schema, use.properties) {}

 private:
  void append_row(std::span<const Column> columns, std::size_t row, std::string& out) override {
    // The header's names may not suit the columns' types, and readers skip that line anyway.
    if (row == 0) is_header_ = !std::ranges::equal(columns, use_.schema, {}, &Column::type, &Field::type);
    if (is_header_) return;
    if (row == 0) {
      const Batch rows{{columns.begin(), columns.end()}, columns[0].size()};
      lines_ =
          call_.fetch(plugin_layout(TypeKind::kString), use_.format.print_lines, export_batch(rows).get());
      if (lines_.size() != rows.rows || lines_.may_have_nulls())
        call_.fail("it did not give a line for each row");
    }
    const std::string_view line = lines_.values<StringRef>()[row].view();
    if (line.find_first_of("\r\n") != std::string_view::npos)
      call_.fail("a line that it gave holds a line break");
    out += line;
  }

  FormatUse use_;
  PluginCall call_;
  bool is_header_ = false;
  Column lines_;
};

class PluginFileReader final : public PluginReader {
 public:
  PluginFileReader(const FormatUse& use, const InputFile& file) : PluginReader(use), file_(file) {}

 private:
  std::optional<Batch> next_batch() override {
    Column structs;
    if (!has_ended_)
      file_.use(
          [&](const JaldiFile* file) { structs = call_.try_fetch(layout_, use_.format.read_file, file); });
    has_ended_ = !structs;
    return has_ended_ ? std::nullopt : std::optional(rows_of(structs));
  }

  LentFile file_;
  bool has_ended_ = false;
};

class PluginFile final : public FormatFile {
 public:
  PluginFile(std::unique_ptr<InputFile> file, FormatUse use) : file_(std::move(file)), use_(std::move(use)) {}

  [[nodiscard]] std::size_t split_count() const override { return 1; }
  [[nodiscard]] std::uint64_t estimated_rows(std::size_t /*split*/) const override {
    constexpr std::size_t kBytesOfValue = 8;
    return file_->size() / (kBytesOfValue * use_.schema.size() + 1) + 1;
  }
  [[nodiscard]] std::unique_ptr<SplitReader> read_split(
      std::size_t /*split*/, std::span<const std::size_t> /*columns*/) const override {
    return std::make_unique<PluginFileReader>(use_, *file_);
  }

 private:
  std::unique_ptr<InputFile> file_;
  FormatUse use_;
};

class PluginFileWriter final : public FormatWriter {
 public:
  PluginFileWriter(std::unique_ptr<OutputFile> file, const FormatUse& use)
      : output_(std::move(file)),
        file_(*output_),
        format_(use.format),
        call_(use.culprit(), use.schema, use.properties) {}

  void write(const Batch& batch) override { pass(export_batch(batch).get()); }
  [[nodiscard]] std::size_t buffered_bytes() const override { return call_.state_bytes(); }
  void flush() override {}
  void close() override {
    pass(nullptr);
    output_->close();
  }

 private:
  void pass(const ArrowArray* rows) {
    file_.use([&](const JaldiFile* file) { call_.run(format_.write_file, file, rows); });
  }

  std::unique_ptr<OutputFile> output_;
  LentFile file_;
  const JaldiFormat& format_;
  PluginCall call_;
};

/// Base is LineFormat, which names compressed files, or Format.
template <typename Base, typename File, typename Writer>
class PluginFormat final : public Base {
 public:
  PluginFormat(const JaldiFormat& format, bool writes) : format_(format), writes_(writes) {}

  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    FormatUse use{format_, declared, properties, file->path()};
    return std::make_unique<File>(std::move(file), std::move(use));
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    if (!writes_)
      throw Error(ErrorCode::kUnsupported, "the format " + std::string(format_.name) + " only reads");
    return std::make_unique<Writer>(std::move(file), FormatUse{format_, schema, properties});
  }

 private:
  const JaldiFormat& format_;
  bool writes_;
};

}  // namespace

std::shared_ptr<const Format> plugin_format(const JaldiFormat& format) {
  if (!format.name) throw Error(ErrorCode::kInvalid, "a format has no name");
  if (!format.parse_lines == !format.read_file) {
    throw Error(ErrorCode::kInvalid,
                "the format " + std::string(format.name) + " needs either parse_lines or read_file");
  }
  if (format.parse_lines) {
    return std::make_shared<PluginFormat<LineFormat, PluginLineFile, PluginLineWriter>>(
        format, format.print_lines != nullptr);
  }
  return std::make_shared<PluginFormat<Format, PluginFile, PluginFileWriter>>(format,
                                                                              format.write_file != nullptr);
}

}  // namespace jaldi
