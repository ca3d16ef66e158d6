#include "operators/formats/parquet/parquet_writer.h"

#include <algorithm>

#include "operators/formats/parquet/chunk_metadata_writer.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kDefaultRowGroupBytes = 128 << 20;
/// Row groups are what a scan shares out among threads and skips by statistics.
constexpr std::uint64_t kDefaultRowGroupRows = 1 << 20;
/// Pages and row groups end only between the slices that a batch is cut into.
constexpr std::size_t kMostSliceRows = 4096;
constexpr std::size_t kMostSliceBytes = 64 << 20;
/// Less is gathered, so that a small file takes one write.
constexpr std::size_t kLeastWriteBytes = 64 << 10;
constexpr double kDefaultFalsePositives = 0.01;
constexpr std::uint64_t kDefaultBloomBytes = 1 << 20;

/// A property may be given for one column, as in parquet.bloom.filter.enabled#id.
std::optional<BloomSizing> bloom_sizing_of(const WrittenLeaf& leaf, const FormatProperties& properties) {
  std::string column;
  for (const std::string& name : leaf.path) column += (column.empty() ? "#" : ".") + name;
  const auto key = [&](const std::string& name) {
    const std::string general = "parquet.bloom.filter." + name;
    return properties.contains(general + column) ? general + column : general;
  };
  const std::uint64_t expected = count_property(properties, key("expected.ndv"), 0);
  if (!boolean_property(properties, key("enabled"), expected > 0) || leaf.physical == PhysicalType::kBoolean)
    return std::nullopt;
  return BloomSizing{
      expected, share_property(properties, key("fpp"), kDefaultFalsePositives),
      std::min<std::uint64_t>(count_property(properties, key("max.bytes"), kDefaultBloomBytes), 128 << 20)};
}

/// In nanoseconds; 0 for INT96.
std::int64_t timestamp_unit_of(const FormatProperties& properties) {
  if (!boolean_property(properties, "hive.parquet.write.int64.timestamp", false)) return 0;
  const std::string unit = to_lower(text_property(properties, "hive.parquet.timestamp.time.unit", "micros"));
  if (unit == "millis") return 1'000'000;
  if (unit == "micros") return 1'000;
  if (unit == "nanos") return 1;
  throw Error(ErrorCode::kInvalid,
              "hive.parquet.timestamp.time.unit must be millis, micros or nanos, not '" + unit + "'");
}

class ParquetWriter final : public FormatWriter {
 public:
  ParquetWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties)
      : file_(std::move(file)),
        schema_(schema, timestamp_unit_of(properties)),
        settings_(properties),
        row_group_bytes_(count_property(properties, "parquet.block.size", kDefaultRowGroupBytes)),
        row_group_rows_(std::max<std::uint64_t>(
            count_property(properties, "parquet.block.row.count.limit", kDefaultRowGroupRows), 1)) {
    for (const WrittenLeaf& leaf : schema_.leaves)
      bloom_sizings_.push_back(bloom_sizing_of(leaf, properties));
    append(kParquetMagic);
  }

  void write(const Batch& batch) override {
    const std::size_t parts = retained_bytes(batch) / kMostSliceBytes + 1;
    const std::size_t most =
        std::min({kMostSliceRows, settings_.page_rows, (batch.rows + parts - 1) / parts});
    for (std::size_t done = 0; done < batch.rows;) {
      const std::size_t rows = std::min({most, batch.rows - done, row_group_rows_ - rows_in_group_});
      write_slice(rows == batch.rows ? batch : slice(batch, done, rows));
      done += rows;
    }
  }

  [[nodiscard]] std::size_t buffered_bytes() const override {
    std::size_t bytes = unwritten_.allocated_bytes() + row_groups_.allocated_bytes();
    for (const ChunkEncoder& chunk : chunks_) bytes += chunk.allocated_bytes();
    return bytes;
  }

  void flush() override {
    if (rows_in_group_ == 0) return;
    std::vector<PlacedChunk> placed;
    for (ChunkEncoder& chunk : chunks_)
      placed.push_back(place(schema_.leaves[placed.size()], chunk.finish()));
    chunks_.clear();
    append_indexes(placed);
    describe_row_group(placed);
    rows_ += std::exchange(rows_in_group_, 0);
  }

  void close() override {
    flush();
    ByteBuffer footer;
    ThriftWriter::write_struct(footer, [&](ThriftWriter& fields) { describe_file(fields); });
    const auto size = static_cast<std::uint32_t>(append(footer.view()).size);
    append({reinterpret_cast<const char*>(&size), sizeof size});
    append(kParquetMagic);
    file_->write(unwritten_.view());
    file_->close();
  }

 private:
  void write_slice(const Batch& batch) {
    chunks_.reserve(schema_.leaves.size());
    for (std::size_t leaf = chunks_.size(); leaf < schema_.leaves.size(); ++leaf)
      chunks_.emplace_back(schema_.leaves[leaf], settings_, bloom_sizings_[leaf]);
    auto chunk = chunks_.begin();
    std::uint64_t bytes = 0;
    const std::function<void(const ShreddedLeaf&)> add = [&](const ShreddedLeaf& leaf) {
      chunk->add(leaf, batch.rows);
      bytes += chunk++->encoded_bytes();
    };
    for (const Column& column : batch.columns) shred(column, add);
    rows_in_group_ += batch.rows;
    if (rows_in_group_ >= row_group_rows_ || bytes >= row_group_bytes_) flush();
  }

  FileRange append(std::string_view bytes) {
    const bool is_large = bytes.size() >= kLeastWriteBytes;
    if (unwritten_.size() >= kLeastWriteBytes || (is_large && unwritten_.size() > 0)) {
      file_->write(unwritten_.view());
      unwritten_.clear();
    }
    is_large ? file_->write(bytes) : unwritten_.append(bytes);
    return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
  }

  PlacedChunk place(const WrittenLeaf& leaf, EncodedChunk chunk) {
    const auto append_page = [&](const EncodedPage& page) {
      append({page.bytes.data<char>(), page.bytes.size()});
    };
    const std::uint64_t offset = size_;
    if (chunk.dictionary) append_page(*chunk.dictionary);
    std::ranges::for_each(chunk.pages, append_page);
    return {&leaf, std::move(chunk), {offset, size_ - offset}};
  }

  /// Readers use a page index only if all of a row group's columns have one.
  void append_indexes(std::vector<PlacedChunk>& placed) {
    for (PlacedChunk& column : placed) column.bloom_filter = append(column.chunk.bloom_filter.view());
    if (std::ranges::all_of(placed, [](const PlacedChunk& column) { return column.chunk.pages.size() == 1; }))
      return;
    const auto append_index = [&](const PlacedChunk& column, auto append_to) {
      ByteBuffer index;
      append_to(column, index);
      return append(index.view());
    };
    for (PlacedChunk& column : placed) column.column_index = append_index(column, append_column_index);
    for (PlacedChunk& column : placed) column.offset_index = append_index(column, append_offset_index);
  }

  void describe_row_group(const std::vector<PlacedChunk>& placed) {
    ThriftWriter::write_struct(row_groups_, [&](ThriftWriter& fields) {
      std::uint64_t inflated_size = 0;
      std::uint64_t size = 0;
      fields.structures(1, placed, [&](ThriftWriter& chunk, const PlacedChunk& column) {
        write_column_chunk(column, settings_.compressor.codec(), chunk);
        inflated_size += inflated_size_of(column.chunk);
        size += column.pages.size;
      });
      fields.int64(2, inflated_size);
      fields.int64(3, rows_in_group_);
      if (!placed.empty()) fields.int64(5, placed.front().pages.offset);
      fields.int64(6, size);
    });
    ++row_group_count_;
  }

  void describe_file(ThriftWriter& fields) const {
    // Without these Hive would take old dates for Julian ones.
    constexpr std::pair<std::string_view, std::string_view> kNotes[] = {{"writer.date.proleptic", "true"},
                                                                        {"writer.time.zone", "UTC"}};
    fields.int32(1, 1);
    fields.list(2, ThriftWriter::kStruct, schema_.element_count).append(schema_.elements.view());
    fields.int64(3, rows_);
    fields.list(4, ThriftWriter::kStruct, row_group_count_).append(row_groups_.view());
    fields.structures(5, kNotes, [](ThriftWriter& note, const auto& entry) {
      note.binary(1, entry.first);
      note.binary(2, entry.second);
    });
    fields.binary(6, "jaldi version " JALDI_VERSION);
    // Each column's bounds are in the order of its type.
    fields.structures(7, schema_.leaves,
                      [](ThriftWriter& order, const WrittenLeaf&) { order.empty_structure(1); });
  }

  std::unique_ptr<OutputFile> file_;
  WrittenSchema schema_;
  PageSettings settings_;
  std::uint64_t row_group_bytes_;
  std::uint64_t row_group_rows_;
  std::vector<std::optional<BloomSizing>> bloom_sizings_;

  /// Empty between row groups.
  std::vector<ChunkEncoder> chunks_;
  std::uint64_t rows_in_group_ = 0;

  ByteBuffer unwritten_;
  /// Of the file, with what is not yet written.
  std::uint64_t size_ = 0;
  std::uint64_t rows_ = 0;
  /// As the footer describes them.
  ByteBuffer row_groups_;
  std::size_t row_group_count_ = 0;
};

}  // namespace

std::unique_ptr<FormatWriter> make_parquet_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                  const FormatProperties& properties) {
  return std::make_unique<ParquetWriter>(std::move(file), schema, properties);
}

}  // namespace jaldi
