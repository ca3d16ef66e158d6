#pragma once

#include <list>

#include "operators/formats/orc/orc_stream_writer.h"
#include "operators/formats/orc/orc_tally.h"
#include "runtime/columns/batch.h"

namespace jaldi {

/// The size of a Bloom filter, or no bits for none.
struct OrcBloomShape {
  std::size_t bits = 0;
  std::uint32_t probes = 0;
};

/// What one column adds to a stripe.
struct WrittenOrcColumn {
  struct Stream {
    orc_spec::Stream kind;
    std::vector<Buffer> pieces;
  };

  std::vector<Stream> index;
  std::vector<Stream> data;
  ProtoBuilder encoding;
  OrcTally tally;
};

/// Gathers the streams of one column of one stripe, but not those of its children.
class OrcColumnWriter {
 public:
  OrcColumnWriter(Type type, OrcDeflater& deflater, OrcBloomShape bloom);
  virtual ~OrcColumnWriter() = default;

  /// An entry of the index begins with the next row.
  void start_entry();
  /// It has a row for each value of its parent that is not NULL. Returns the same for each of its children.
  std::vector<Column> write(const Column& column);
  WrittenOrcColumn finish(bool has_index);

  /// About what it would add to the file.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t allocated_bytes() const;

 protected:
  using Shape = OrcStreamWriter::Shape;

  /// `values` is flat, and has some rows and no NULLs.
  virtual std::vector<Column> write_values(const Column& values) = 0;
  virtual void mark_streams();
  /// Writes what was held back, and the fields of the column's ColumnEncoding.
  virtual void finish_streams(ProtoBuilder& encoding);
  /// What it holds besides its streams.
  [[nodiscard]] virtual std::size_t held_bytes() const { return 0; }

  /// In the order of their positions in the index.
  OrcStreamWriter& add_stream(orc_spec::Stream kind, Shape shape) {
    return streams_.emplace_back(deflater_, kind, shape);
  }
  [[nodiscard]] const Type& type() const { return type_; }
  /// Of the current entry.
  OrcTally& tally() { return entries_.back().tally; }
  [[nodiscard]] std::size_t entry_count() const { return entries_.size(); }
  [[nodiscard]] bool has_bloom_filter() const { return bloom_.bits > 0; }
  void add_to_bloom_filter(std::uint64_t hash);

 private:
  struct Entry {
    OrcTally tally;
    std::string bloom_filter;
  };

  Type type_;
  OrcDeflater& deflater_;
  OrcBloomShape bloom_;
  std::list<OrcStreamWriter> streams_;
  std::vector<Entry> entries_;
};

std::unique_ptr<OrcColumnWriter> make_orc_column_writer(const Type& type, OrcDeflater& deflater,
                                                        OrcBloomShape bloom);
/// One of those that it chooses among.
std::unique_ptr<OrcColumnWriter> make_orc_string_writer(const Type& type, OrcDeflater& deflater,
                                                        OrcBloomShape bloom);

}  // namespace jaldi
