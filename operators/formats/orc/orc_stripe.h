#pragma once

#include <array>
#include <functional>

#include "operators/formats/orc/orc_tail.h"
#include "operators/formats/orc/proto_message.h"

namespace jaldi {

/// What the readers of one stripe share: its footer, indexes and dictionaries. Thread-safe.
class OrcStripe {
 public:
  /// `tail` must outlive it.
  OrcStripe(const OrcTail& tail, std::size_t stripe);

  [[nodiscard]] const OrcTail& tail() const { return tail_; }
  [[nodiscard]] const OrcStripeInfo& info() const { return info_; }
  /// Empty if the writer did not say.
  [[nodiscard]] std::string_view writer_zone() const { return writer_zone_; }
  [[nodiscard]] SeamChunks& seams() const { return seams_; }

  [[nodiscard]] std::optional<ByteExtent> stream(OrcColumnId column, orc_spec::Stream kind) const {
    return columns_[column].streams[static_cast<std::size_t>(kind)];
  }
  /// Its ColumnEncoding, and the kind of that.
  [[nodiscard]] ProtoMessage encoding(OrcColumnId column) const;
  [[nodiscard]] orc_spec::Encoding encoding_kind(OrcColumnId column) const;
  [[nodiscard]] bool has_dictionary(OrcColumnId column) const;

  /// The messages of the column's row index or Bloom filters: one for each index entry, or none.
  [[nodiscard]] std::span<const std::string_view> index(OrcColumnId column) const;
  [[nodiscard]] std::span<const std::string_view> bloom_filters(OrcColumnId column) const;

  /// The first reader to ask loads it, and the others wait for that.
  [[nodiscard]] Column dictionary(OrcColumnId column, const std::function<Column()>& load) const;

 private:
  struct Entries {
    Buffer bytes;
    std::vector<std::string_view> messages;
  };
  struct ColumnParts {
    std::array<std::optional<ByteExtent>, orc_spec::kStreamKinds> streams;
    std::mutex index_mutex;
    Entries index;
    Entries bloom_filters;
    std::mutex dictionary_mutex;
    Column dictionary;
  };

  std::span<const std::string_view> load(Entries& entries, OrcColumnId column, orc_spec::Stream kind) const;

  const OrcTail& tail_;
  const OrcStripeInfo& info_;
  Buffer footer_;
  std::string_view writer_zone_;
  std::vector<std::string_view> encodings_;
  mutable std::vector<ColumnParts> columns_;
  mutable SeamChunks seams_;
};

/// Some rows of a stripe, which begin with an entry of its index.
struct OrcSplit {
  std::size_t stripe = 0;
  SplitRows rows;

  [[nodiscard]] std::uint64_t size() const { return rows.end - rows.begin; }
};

/// Cuts the stripes that have an index into about `wanted` splits in all, if those are not too small to pay.
std::vector<OrcSplit> split_stripes(const OrcTail& tail, std::uint64_t wanted);

/// An entry of a stripe's index, and its rows, counted from the start of a split.
struct OrcIndexEntry {
  std::size_t number = 0;
  SplitRows rows;
};

/// Of a split of a stripe that has an index.
std::vector<OrcIndexEntry> index_entries(const OrcTail& tail, const OrcSplit& split);

}  // namespace jaldi
