#include "operators/formats/orc/orc_writer.h"

#include <algorithm>
#include <utility>

#include "operators/formats/orc/orc_chunks.h"
#include "operators/formats/orc/orc_types.h"
#include "operators/formats/orc/orc_write_options.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Rows are encoded in pieces that stay in the cache.
constexpr std::size_t kMostRowsAtOnce = 4096;
constexpr std::size_t kTransferBytes = 256 << 10;

class OrcWriter final : public FormatWriter {
 public:
  OrcWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties)
      : file_(std::move(file)),
        options_(properties),
        deflater_(orc_codec(options_.compression), options_.chunk_bytes) {
    add_column(Type::structure(schema), "");
    append(orc_spec::kMagic);
  }

  void write(const Batch& batch) override {
    const std::size_t stride = options_.index_stride > 0 ? options_.index_stride : SIZE_MAX;
    for (std::size_t done = 0, some = 0; done < batch.rows; done += some) {
      for (std::size_t id = 0; stripe_rows_ % stride == 0 && id < columns_.size(); ++id) {
        WrittenColumn& column = columns_[id];
        if (stripe_rows_ == 0) column.writer = make_orc_column_writer(column.type, deflater_, column.bloom);
        column.writer->start_entry();
      }
      some = std::min({batch.rows - done, kMostRowsAtOnce, stride - stripe_rows_ % stride});
      write(0, Column::flat(no_fields_, some, {}));
      for (std::size_t i = 0; i < batch.columns.size(); ++i)
        write(columns_[0].children[i], slice(batch.columns[i], done, some));
      stripe_rows_ += some;
      if (sum_over_writers(&OrcColumnWriter::size) >= options_.stripe_bytes) write_stripe();
    }
  }

  [[nodiscard]] std::size_t buffered_bytes() const override {
    return sum_over_writers(&OrcColumnWriter::allocated_bytes) + deflater_.allocated_bytes();
  }

  void flush() override {
    write_stripe();
    deflater_.free_memory();
  }

  void close() override {
    namespace field = orc_spec::footer;
    gather_stripe();
    footer_.integer(field::kHeaderLength, orc_spec::kMagic.size())
        .integer(field::kContentLength, size_)
        .integer(field::kRows, file_rows_)
        .integer(field::kIndexStride, options_.index_stride)
        .integer(field::kWriter, orc_spec::Writer::kJaldi)
        .integer(field::kCalendar, orc_spec::Calendar::kHybrid)
        .bytes(field::kSoftwareVersion, "jaldi " JALDI_VERSION);
    for (const WrittenColumn& column : columns_) {
      footer_.message(field::kTypes, orc_type_message(column.type, column.children));
      footer_.message(field::kStatistics, column.tally.message(column.type));
    }
    const std::size_t metadata_size = append_deflated(stripe_statistics_);
    append_postscript(metadata_size, append_deflated(footer_));
    send();
    file_->close();
  }

 private:
  struct WrittenColumn {
    Type type;
    OrcBloomShape bloom;
    std::vector<OrcColumnId> children;
    /// Of the finished stripes.
    OrcTally tally;
    /// Of the current stripe, once that has rows.
    std::unique_ptr<OrcColumnWriter> writer;
  };

  void add_column(const Type& type, const std::string& path) {
    std::ignore = orc_type_message(type, {});  // It refuses a type before any row is written.
    const std::size_t id = columns_.size();
    columns_.push_back({type, options_.bloom_shape(type, path)});
    if (!type.is_nested()) return;
    const Schema parts = type.kind() == TypeKind::kArray ? Schema{{"", type.element()}}
                         : type.kind() == TypeKind::kMap ? type.element().fields()
                                                         : type.fields();
    for (const Field& part : parts) {
      columns_[id].children.push_back(columns_.size());
      add_column(part.type, (id == 0 ? "" : path + ".") + to_lower(part.name));
    }
  }

  void write(OrcColumnId id, const Column& column) {
    const std::vector<Column> parts = columns_[id].writer->write(column);
    for (std::size_t i = 0; i < parts.size(); ++i) write(columns_[id].children[i], parts[i]);
  }

  [[nodiscard]] std::size_t sum_over_writers(std::size_t (OrcColumnWriter::*bytes)() const) const {
    std::size_t sum = 0;
    for (const WrittenColumn& column : columns_) sum += column.writer ? (*column.writer.*bytes)() : 0;
    return sum;
  }

  void write_stripe() {
    gather_stripe();
    send();
  }

  /// The indexes of all columns come before their data.
  void gather_stripe() {
    if (stripe_rows_ == 0) return;
    ProtoBuilder footer;
    ProtoBuilder statistics;
    std::vector<WrittenOrcColumn> written;
    for (WrittenColumn& column : columns_) {
      const WrittenOrcColumn& own =
          written.emplace_back(std::exchange(column.writer, {})->finish(options_.index_stride > 0));
      column.tally.include(own.tally);
      statistics.message(orc_spec::kEntries, own.tally.message(column.type));
      footer.message(orc_spec::stripe_footer::kEncodings, own.encoding);
    }
    stripe_statistics_.message(orc_spec::kEntries, statistics);
    footer.bytes(orc_spec::stripe_footer::kWriterZone, "GMT");

    namespace field = orc_spec::stripe;
    ProtoBuilder stripe;
    stripe.integer(field::kOffset, size_).integer(field::kRows, stripe_rows_);
    stripe.integer(field::kIndexLength, append_streams(written, &WrittenOrcColumn::index, footer));
    stripe.integer(field::kDataLength, append_streams(written, &WrittenOrcColumn::data, footer));
    stripe.integer(field::kFooterLength, append_deflated(footer));
    footer_.message(orc_spec::footer::kStripes, stripe);
    file_rows_ += std::exchange(stripe_rows_, 0);
  }

  /// These return the bytes that they add to the file.
  std::size_t append_streams(std::span<const WrittenOrcColumn> columns,
                             std::vector<WrittenOrcColumn::Stream> WrittenOrcColumn::* streams,
                             ProtoBuilder& footer) {
    namespace field = orc_spec::stream;
    const std::uint64_t start = size_;
    for (std::size_t id = 0; id < columns.size(); ++id) {
      for (const auto& [kind, pieces] : columns[id].*streams) {
        ProtoBuilder stream;
        stream.integer(field::kKind, kind)
            .integer(field::kColumn, id)
            .integer(field::kLength, append(pieces));
        footer.message(orc_spec::stripe_footer::kStreams, stream);
      }
    }
    return size_ - start;
  }

  std::size_t append_deflated(const ProtoBuilder& message) {
    std::vector<Buffer> chunks;
    deflater_.deflate(message.view(), chunks);
    return append(chunks);
  }

  std::size_t append(std::span<const Buffer> pieces) {
    const std::uint64_t start = size_;
    for (const Buffer& piece : pieces) append({piece.data<char>(), piece.size()});
    return size_ - start;
  }

  void append_postscript(std::size_t metadata_size, std::size_t footer_size) {
    namespace field = orc_spec::postscript;
    // Every writer but Java's counts its versions from this one.
    constexpr int kFirstWriterVersion = 6;
    ProtoBuilder postscript;
    postscript.integer(field::kFooterLength, footer_size)
        .integer(field::kCompression, options_.compression)
        .integer(field::kChunkBytes, options_.chunk_bytes)
        .integers(field::kVersion, std::array{0U, 12U})
        .integer(field::kMetadataLength, metadata_size)
        .integer(field::kWriterVersion, kFirstWriterVersion)
        .bytes(field::kMagicName, orc_spec::kMagic);
    append(std::string(postscript.view()) + static_cast<char>(postscript.view().size()));
  }

  void append(std::string_view bytes) {
    unsent_.append(bytes);
    size_ += bytes.size();
    if (unsent_.size() < kTransferBytes) return;
    file_->write(unsent_.view());
    unsent_.clear();
  }

  void send() {
    if (unsent_.size() > 0) file_->write(unsent_.view());
    unsent_ = {};
  }

  std::unique_ptr<OutputFile> file_;
  OrcWriteOptions options_;
  OrcDeflater deflater_;
  /// The root is told only how many rows there are, since its fields need not be flat.
  Type no_fields_ = Type::structure({});
  /// In preorder.
  std::vector<WrittenColumn> columns_;
  std::uint64_t stripe_rows_ = 0;
  std::uint64_t file_rows_ = 0;
  ProtoBuilder footer_;
  ProtoBuilder stripe_statistics_;
  /// Of the file, with the bytes that it has yet to be sent.
  std::uint64_t size_ = 0;
  ByteBuffer unsent_;
};

}  // namespace

std::unique_ptr<FormatWriter> make_orc_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                              const FormatProperties& properties) {
  return std::make_unique<OrcWriter>(std::move(file), schema, properties);
}

}  // namespace jaldi
