#include <algorithm>
#include <mutex>

#include "operators/formats/properties.h"
#include "operators/formats/text/field_parser.h"
#include "operators/formats/text/line_finder.h"
#include "operators/formats/text/text_writer.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kDefaultSplitBytes = 4 << 20;
constexpr std::size_t kSampleBytes = 32 << 10;
constexpr double kTypicalCompressionRatio = 4;

constexpr std::uint64_t divide_up(std::uint64_t total, std::uint64_t part) {
  return (total + part - 1) / part;
}

class TextReader final : public SplitReader {
 public:
  TextReader(LineSource source, const Schema& schema, const TextOptions& options, const std::string& path)
      : schema_(schema), options_(options), reader_(std::move(source), options, path) {}

  std::size_t next_window(std::size_t max_rows) override {
    lines_ = lines_.subspan(window_rows_);
    if (lines_.empty()) lines_ = reader_.next_block();
    // A block's windows are of one size, so that none is tiny.
    window_rows_ = lines_.empty() ? 0
                                  : divide_up(lines_.size(),
                                              divide_up(lines_.size(), std::min(max_rows, lines_.size())));
    return window_rows_;
  }

  Column read(std::size_t column, RowIds rows) override {
    TextRange* fields = fields_.get(rows.size());
    const bool takes_rest = options_.last_column_takes_rest && column + 1 == schema_.size();
    reader_.locate_field(lines_.data(), rows, column, takes_rest, fields);
    return parse_fields(reader_.block(), {fields, rows.size()}, schema_[column].type, options_);
  }

 private:
  const Schema& schema_;
  const TextOptions& options_;
  LineReader reader_;
  /// The window's lines, then the rest of the block's.
  std::span<const LineReader::Line> lines_;
  std::size_t window_rows_ = 0;
  Scratch<TextRange> fields_;
};

/// A split of an uncompressed file holds the lines that start in its range of bytes.
class TextFile final : public FormatFile {
 public:
  TextFile(std::unique_ptr<InputFile> file, const Schema& schema, const FormatProperties& properties)
      : file_(std::move(file)),
        schema_(schema),
        options_(properties, schema),
        compressed_(is_compressed(file_->path())),
        end_(file_->size()) {
    const std::uint64_t wanted = count_property(properties, "jaldi.text.split.bytes", kDefaultSplitBytes);
    split_bytes_ = std::max<std::uint64_t>(compressed_ ? end_ : wanted, 1);
    if (!compressed_) leave_out_header_and_footer();
  }

  [[nodiscard]] std::size_t split_count() const override { return divide_up(end_ - begin_, split_bytes_); }

  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    const std::lock_guard lock(sample_mutex_);
    if (!rows_per_byte_) rows_per_byte_ = sample_rows_per_byte();
    return static_cast<std::uint64_t>(*rows_per_byte_ * static_cast<double>(edge(split + 1) - edge(split)) +
                                      0.5);
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(
      std::size_t split, std::span<const std::size_t> /*columns*/) const override {
    return std::make_unique<TextReader>(lines_of(split), schema_, options_, file_->path());
  }

 private:
  void leave_out_header_and_footer() {
    LineFinder finder(*file_);
    for (std::uint64_t line = 0; line < options_.header_lines && begin_ < end_; ++line) {
      begin_ = finder.start_from(begin_ + 1, end_);
    }
    for (std::uint64_t line = 0; line < options_.footer_lines && begin_ < end_; ++line) {
      end_ = finder.start_before(end_);
    }
  }

  [[nodiscard]] std::uint64_t edge(std::size_t split) const {
    return std::min(begin_ + split * split_bytes_, end_);
  }

  [[nodiscard]] LineSource lines_of(std::size_t split) const {
    if (compressed_) return {read_decompressed(*file_), true, options_.header_lines, options_.footer_lines};
    LineFinder finder(*file_);
    const std::uint64_t limit = edge(split + 1);
    const std::uint64_t first = finder.start_from(edge(split), limit);
    return {read_range(*file_, first, first == limit ? limit : finder.start_from(limit, end_)), first == 0};
  }

  /// Per byte of the file, compressed or not.
  [[nodiscard]] double sample_rows_per_byte() const {
    // First lines are often untypically short, with the smallest keys.
    const std::uint64_t bytes = end_ - begin_;
    const std::uint64_t start = begin_ + (bytes > 2 * kSampleBytes ? bytes / 2 : 0);
    std::string sample(kSampleBytes, '\0');
    sample.resize((compressed_ ? read_decompressed(*file_) : read_range(*file_, start, end_))
                      ->read(sample.data(), sample.size()));
    const auto lines = static_cast<double>(
        std::max<std::ptrdiff_t>({std::ranges::count(sample, '\n'), std::ranges::count(sample, '\r'), 1}));
    if (sample.size() < kSampleBytes) return lines / static_cast<double>(bytes);
    return lines / kSampleBytes * (compressed_ ? kTypicalCompressionRatio : 1);
  }

  std::unique_ptr<InputFile> file_;
  Schema schema_;
  TextOptions options_;
  bool compressed_;
  std::uint64_t begin_ = 0;
  std::uint64_t end_;
  std::uint64_t split_bytes_ = 0;
  mutable std::mutex sample_mutex_;
  mutable std::optional<double> rows_per_byte_;
};

class TextFormat final : public Format {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<TextFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    return make_text_writer(std::move(file), TextOptions(properties, schema));
  }
};

}  // namespace

const Format& text_format() {
  static const TextFormat kFormat;
  return kFormat;
}

}  // namespace jaldi
