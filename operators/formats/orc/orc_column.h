#pragma once

#include "operators/formats/orc/orc_stripe.h"
#include "operators/formats/orc/run_stream.h"
#include "operators/formats/presence.h"

namespace jaldi {

/// One column of one stripe, for one reader. The stripe and the inflater must outlive the decoder.
struct OrcColumnSource {
  const OrcStripe& stripe;
  OrcInflater& inflater;
  OrcColumnId id;
  /// As from_orc() gives it.
  Type type;
};

/// Goes forward through a column. It has a row for each value of its parent that is not NULL. Damage throws
/// kData.
class OrcColumn {
 public:
  virtual ~OrcColumn() = default;

  /// Passes the next `count` rows, and returns the `wanted` among them. If none is, it may return no column.
  Column read(std::size_t count, const Positions& wanted);
  void skip(std::uint64_t count);

  /// Calls `use` with each stream, and the place in it where an entry of the index begins. It calls nothing
  /// and returns false unless the index has that for all of them.
  bool with_positions(std::size_t entry, void (OrcStream::*use)(StreamPosition));

 protected:
  /// The most values that a dictionary, or the lists of one window, may have.
  static constexpr std::size_t kMostValues = 1 << 27;

  explicit OrcColumn(OrcColumnSource source);

  /// As read(), for the rows that are not NULL.
  virtual Column read_values(std::size_t count, const Positions& wanted) = 0;
  /// Gives each valid row the next of `values`, of which there are some.
  virtual Column with_nulls(const Column& values, Buffer validity, std::size_t rows);

  /// Streams and children are added in the order of their positions in the index.
  template <typename Stream, typename... Format>
  Stream& add_stream(orc_spec::Stream kind, Format... format) {
    auto stream = std::make_unique<Stream>(source_.inflater, extent_of(kind), format...);
    return static_cast<Stream&>(*streams_.emplace_back(std::move(stream)));
  }
  OrcColumn& add_child(std::unique_ptr<OrcColumn> child) { return *children_.emplace_back(std::move(child)); }

  /// Some writers leave out the streams that are empty.
  [[nodiscard]] ByteExtent extent_of(orc_spec::Stream kind) const {
    return source_.stripe.stream(source_.id, kind).value_or(ByteExtent());
  }
  /// The encoding of this column's integers, to be decoded as T.
  template <typename T>
  [[nodiscard]] RunFormat integers() const {
    return {integer_scheme(), sizeof(T), std::is_signed_v<T>};
  }

  [[nodiscard]] const OrcColumnSource& source() const { return source_; }
  [[nodiscard]] const Type& type() const { return source_.type; }

 private:
  using StreamPositions = std::vector<std::pair<OrcStream*, std::vector<std::uint64_t>>>;

  bool find_positions(std::size_t entry, StreamPositions& found);
  [[nodiscard]] RunFormat::Scheme integer_scheme() const;

  OrcColumnSource source_;
  std::vector<std::unique_ptr<OrcStream>> streams_;
  std::vector<std::unique_ptr<OrcColumn>> children_;
  BitStream* present_ = nullptr;
  Scratch<std::uint32_t> offsets_;
};

/// A dictionary's entries are converted to `declared` once; all other columns come as `source.type`.
std::unique_ptr<OrcColumn> make_orc_column(const OrcColumnSource& source, const Type& declared);

/// `field` of the struct `source`, and NULL where that is.
std::unique_ptr<OrcColumn> make_orc_field(const OrcColumnSource& source, std::unique_ptr<OrcColumn> field);

// What make_orc_column() chooses among.
std::unique_ptr<OrcColumn> make_orc_numbers(const OrcColumnSource& source);
std::unique_ptr<OrcColumn> make_orc_decimals(const OrcColumnSource& source);
std::unique_ptr<OrcColumn> make_orc_strings(const OrcColumnSource& source, const Type& declared);
std::unique_ptr<OrcColumn> make_orc_nested(const OrcColumnSource& source);

}  // namespace jaldi
