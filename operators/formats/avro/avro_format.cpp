#include "operators/formats/avro/avro_codec.h"
#include "operators/formats/avro/avro_cursor.h"
#include "operators/formats/avro/avro_decoder.h"
#include "operators/formats/avro/avro_writer.h"
#include "operators/formats/block_split_reader.h"
#include "operators/formats/properties.h"
#include "operators/formats/row_formats.h"

namespace jaldi {
namespace {

/// Of the file at a time, and of rows before their columns are converted.
constexpr std::size_t kReadBytes = 256 << 10;
constexpr std::size_t kMaxBlockBytes = 1 << 30;
/// Two numbers: a block's rows and its size.
constexpr std::size_t kMaxBlockHeadBytes = 20;

constexpr const char* kProlepticProperty = "hive.avro.proleptic.gregorian.default";
constexpr const char* kSkipsZoneProperty = "hive.avro.timestamp.skip.conversion";

/// Runs `read`, and adds the file's name to its errors.
template <typename Read>
auto naming_file(const InputFile& file, const std::string& part, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kIo || error.code() == ErrorCode::kFile) throw;
    throw Error(error.code() == ErrorCode::kInvalid ? ErrorCode::kData : error.code(),
                "cannot read " + part + "the Avro file '" + file.path() + "': " + error.what(), {},
                error.hint());
  }
}

/// Reads a file forwards, a large piece at a time.
class FileWindow {
 public:
  FileWindow(const InputFile& file, std::uint64_t offset, std::size_t piece)
      : file_(file), start_(offset), piece_(piece) {}

  [[nodiscard]] std::uint64_t offset() const { return start_ + used_; }

  /// At least `bytes`, unless the file ends first. Valid until the next call.
  std::string_view peek(std::size_t bytes) {
    if (filled_ - used_ < bytes && start_ + filled_ < file_.size()) {
      start_ += std::exchange(used_, 0);
      filled_ = std::min<std::uint64_t>(std::max(bytes, piece_), file_.size() - start_);
      file_.read_at(start_, filled_, room_.get(filled_));
    }
    return {room_.get(filled_) + used_, filled_ - used_};
  }
  void skip(std::size_t bytes) { used_ += bytes; }

  std::string_view take(std::uint64_t bytes) {
    if (bytes > file_.size() - offset()) AvroCursor::damaged("it ends too soon");
    if (bytes > kMaxBlockBytes) throw Error(ErrorCode::kLimit, "it has a block of more than 1 GiB");
    const std::string_view taken = peek(bytes).substr(0, bytes);
    skip(bytes);
    return taken;
  }

  std::int64_t take_long() {
    const std::string_view bytes = peek(kMaxBlockHeadBytes);
    AvroCursor cursor(bytes.begin(), bytes.end());
    const std::int64_t value = cursor.read_long();
    skip(cursor.at() - bytes.begin());
    return value;
  }

 private:
  const InputFile& file_;
  std::uint64_t start_;
  std::size_t piece_;
  Scratch<char> room_;
  std::size_t filled_ = 0;
  std::size_t used_ = 0;
};

struct AvroHeader {
  explicit AvroHeader(const InputFile& file) {
    FileWindow in(file, 0, 16 << 10);
    if (!in.peek(kAvroMagic.size()).starts_with(kAvroMagic))
      throw Error(ErrorCode::kData, "it does not begin as Avro files do");
    in.skip(kAvroMagic.size());
    for (std::int64_t count = 0; (count = in.take_long()) != 0;) {
      if (count < 0) in.take_long();
      for (auto left = static_cast<std::uint64_t>(count < 0 ? -count : count); left > 0; --left) {
        const std::string key(in.take(in.take_long()));
        notes[key] = in.take(in.take_long());
      }
    }
    first_sync = in.offset();
    sync = in.take(kAvroSyncBytes);
  }

  FormatProperties notes;
  std::string sync;
  std::uint64_t first_sync = 0;
};

/// How the rows of one file become a table's columns.
struct AvroReading {
  AvroReading(const InputFile& file, const Schema& declared, const FormatProperties& properties)
      : header(file), written(text_property(header.notes, "avro.schema", "")), columns(declared) {
    if (const std::string literal = text_property(properties, "avro.schema.literal", ""); !literal.empty())
      expected.emplace(literal);
    for (const Field& column : declared) {
      sources.emplace_back(column.name, written.root().without_null(),
                           expected ? &expected->root().without_null() : nullptr);
    }
    clock.is_hybrid = !boolean_property(header.notes, "writer.proleptic",
                                        boolean_property(properties, kProlepticProperty, false));
    const bool is_shifted = !boolean_property(properties, kSkipsZoneProperty, false);
    const std::string own_zone =
        is_shifted ? text_property(properties, "hive.local.time.zone", "LOCAL") : "UTC";
    clock.zone = TimeZone::named(text_property(header.notes, "writer.time.zone", own_zone));
  }

  AvroHeader header;
  AvroSchema written;
  std::optional<AvroSchema> expected;
  Schema columns;
  std::vector<AvroSource> sources;
  AvroClock clock;
};

/// Reads the blocks whose preceding sync marker starts in a range of bytes.
class AvroReader final : public BlockSplitReader {
 public:
  AvroReader(const InputFile& file, const AvroReading& reading, std::uint64_t begin, std::uint64_t end,
             std::span<const std::size_t> columns)
      : file_(file),
        reading_(reading),
        record_(reading.written.root().without_null()),
        codec_(text_property(reading.header.notes, "avro.codec", "null")),
        in_(file, begin, kReadBytes),
        end_(end),
        is_wanted_(record_.members.size()),
        starts_(record_.members.size()) {
    for (const std::size_t column : columns) {
      if (const auto position = reading.sources[column].position) is_wanted_[*position] = 1;
    }
    skip_to_block();
  }

  Column read(std::size_t column, RowIds rows) override {
    const AvroSource& source = reading_.sources[column];
    std::vector<const char*> starts(rows.size());
    for (std::size_t i = 0; source.position && i < rows.size(); ++i)
      starts[i] = starts_[*source.position][window_start() + rows[i]];
    const auto& [name, type] = reading_.columns[column];
    return naming_file(file_, "column '" + name + "' of ", [&] {
      return AvroDecoder(block_, filled_, reading_.clock).decode_field(starts, source, type);
    });
  }

  [[nodiscard]] std::uint64_t offset_of(RowId row) const override {
    return offsets_.upper_bound(window_start() + row)->second;
  }

 private:
  /// One block of the file, within `block_`.
  struct Part {
    std::uint64_t rows = 0;
    std::size_t end = 0;
    std::uint64_t offset_in_file = 0;
  };

  [[nodiscard]] bool is_past_split() const {
    return end_ == 0 || in_.offset() >= std::min(end_ + kAvroSyncBytes, file_.size());
  }

  void skip_to_block() {
    while (in_.offset() < end_) {
      const std::string_view bytes = in_.peek(2 * kAvroSyncBytes);
      if (const std::size_t at = bytes.find(reading_.header.sync); at != std::string_view::npos)
        return in_.skip(at + kAvroSyncBytes);
      if (bytes.size() < 2 * kAvroSyncBytes) break;
      in_.skip(bytes.size() - kAvroSyncBytes + 1);
    }
    end_ = 0;  // No block starts in this split.
  }

  std::size_t next_block() override {
    return naming_file(file_, "", [&] {
      std::size_t rows = 0;
      while (rows == 0 && !is_past_split()) rows = index_rows(read_parts());
      return rows;
    });
  }

  std::vector<Part> read_parts() {
    if (block_ && !block_.is_unique()) block_ = Buffer::allocate(std::min(block_.size(), 2 * kReadBytes));
    filled_ = 0;
    std::vector<Part> parts;
    while (filled_ + parts.size() < kReadBytes && !is_past_split()) {
      const std::uint64_t offset = in_.offset();
      const std::uint64_t rows = in_.take_long();
      filled_ = codec_.decompress(in_.take(in_.take_long()), block_, filled_);
      if (in_.take(kAvroSyncBytes) != reading_.header.sync)
        AvroCursor::damaged("a block lacks its sync marker");
      parts.push_back({rows, filled_, offset});
      if (reading_.written.root().is_empty) break;
    }
    return parts;
  }

  /// Checks the rows, and notes where their wanted fields start.
  std::size_t index_rows(std::span<const Part> parts) {
    for (std::vector<const char*>& starts : starts_) starts.clear();
    offsets_.clear();
    const AvroType& root = reading_.written.root();
    const char* block = block_.data<char>();
    AvroCursor cursor(block, block + filled_);
    std::size_t rows = 0;
    for (const Part& part : parts) {
      if (root.is_empty) cursor.count_empty_values(part.rows);
      for (std::uint64_t row = 0; row < part.rows; ++row) {
        const AvroType& type =
            root.kind == AvroKind::kUnion ? *root.children[cursor.read_index(root.children.size())] : root;
        index_row(cursor, type.kind == AvroKind::kNull);
      }
      if (cursor.at() != block + part.end) AvroCursor::damaged("a block's rows do not end where it does");
      rows += part.rows;
      offsets_.emplace(rows, part.offset_in_file);
    }
    return rows;
  }

  void index_row(AvroCursor& cursor, bool is_null) {
    for (std::size_t member = 0; member < starts_.size(); ++member) {
      if (is_wanted_[member] != 0) starts_[member].push_back(is_null ? nullptr : cursor.at());
      if (!is_null) cursor.skip(*record_.members[member].type);
    }
  }

  const InputFile& file_;
  const AvroReading& reading_;
  const AvroType& record_;
  AvroCodec codec_;
  FileWindow in_;
  std::uint64_t end_;
  Buffer block_;
  std::size_t filled_ = 0;
  /// Where each part is in the file, by the row after its last.
  std::map<std::size_t, std::uint64_t> offsets_;
  // By written field.
  std::vector<std::uint8_t> is_wanted_;
  std::vector<std::vector<const char*>> starts_;
};

class AvroFile final : public FormatFile {
 public:
  AvroFile(std::unique_ptr<InputFile> file, const Schema& declared, const FormatProperties& properties)
      : file_(std::move(file)),
        reading_(naming_file(*file_, "", [&] { return AvroReading(*file_, declared, properties); })),
        split_bytes_(split_bytes_property(properties)) {}

  [[nodiscard]] std::size_t split_count() const override {
    return (file_->size() - edge(0) + split_bytes_ - 1) / split_bytes_;
  }

  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    const std::uint64_t first_block = edge(0) + kAvroSyncBytes;
    if (first_block >= file_->size()) return 0;
    return naming_file(*file_, "", [&] {
      FileWindow in(*file_, first_block, kMaxBlockHeadBytes);
      const auto rows = static_cast<double>(std::clamp<std::int64_t>(in.take_long(), 0, INT32_MAX));
      const auto bytes = static_cast<double>(std::max<std::int64_t>(in.take_long(), 0)) + kAvroSyncBytes;
      return static_cast<std::uint64_t>(rows / bytes * static_cast<double>(edge(split + 1) - edge(split)));
    });
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override {
    return naming_file(*file_, "", [&] {
      return std::make_unique<AvroReader>(*file_, reading_, edge(split), edge(split + 1), columns);
    });
  }

 private:
  [[nodiscard]] std::uint64_t edge(std::size_t split) const {
    return std::min(reading_.header.first_sync + split * split_bytes_, file_->size());
  }

  std::unique_ptr<InputFile> file_;
  AvroReading reading_;
  std::uint64_t split_bytes_;
};

class AvroFormat final : public Format {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<AvroFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] Schema infer_schema(std::unique_ptr<InputFile> file) const override {
    return naming_file(*file, "", [&] {
      return AvroSchema(text_property(AvroHeader(*file).notes, "avro.schema", "")).columns(/*as_hive=*/false);
    });
  }

  /// A file that is no table's means what Avro's specification says, unless Hive has noted otherwise in it.
  [[nodiscard]] Schema infer_table(FileSystem& files, std::span<const FileStatus> data,
                                   FormatProperties& properties) const override {
    properties.insert({{kProlepticProperty, "true"}, {kSkipsZoneProperty, "true"}});
    return Format::infer_table(files, data, properties);
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    return make_avro_writer(std::move(file), schema, properties);
  }
};

}  // namespace

const Format& avro_format() {
  static const AvroFormat kFormat;
  return kFormat;
}

}  // namespace jaldi
