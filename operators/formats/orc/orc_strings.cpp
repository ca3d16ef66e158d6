#include <numeric>
#include <utility>

#include "operators/formats/bit_unpacking.h"
#include "operators/formats/column_parts.h"
#include "operators/formats/orc/orc_column.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using orc_spec::Stream;

std::uint64_t sum_of(const std::uint32_t* lengths, std::size_t count) {
  return std::accumulate(lengths, lengths + count, std::uint64_t{0});
}

/// Makes strings that point into a stream's chunks. Only one that lies in several is copied.
class StringCutter {
 public:
  explicit StringCutter(OrcStream& data) : data_(data) {}

  /// The stream's next `count` strings have these lengths.
  Column cut(const Type& type, const std::uint32_t* lengths, std::size_t count, Positions wanted) {
    const Buffer values = Buffer::of<StringRef>(wanted.count);
    auto* out = values.data<StringRef>();
    if (data_.cursor().left() > 0 && wanted.count > 0) chunks_.push_back(data_.chunk());
    ByteWindow in = data_.cursor();
    std::size_t row = 0;
    for (std::size_t i = 0; i < wanted.count; ++i) {
      std::uint64_t gap = 0;
      for (const std::size_t target = wanted[i]; row < target; ++row) gap += lengths[row];
      const std::uint32_t length = lengths[row++];
      if (gap + length < in.left()) [[likely]] {
        out[i] = StringRef::from_padded(reinterpret_cast<const char*>(in.next + gap), length);
        in.next += gap + length;
      } else {
        data_.cursor() = in;
        out[i] = read_at_edge(gap, length);
        in = data_.cursor();
      }
    }
    data_.cursor() = in;
    data_.skip_bytes(sum_of(lengths + row, count - row));
    for (std::size_t i = 0; type.kind() == TypeKind::kChar && i < wanted.count; ++i)
      out[i] = StringRef(without_trailing_spaces(out[i].view()));
    return Column::flat(type, wanted.count, {.values = values, .string_data = std::exchange(chunks_, {})});
  }

 private:
  StringRef read_at_edge(std::uint64_t gap, std::uint32_t length) {
    data_.skip_bytes(gap);
    const Buffer copy = data_.read_bytes(length);
    if (length > StringRef::kInlineSize) chunks_.push_back(copy);
    if (data_.cursor().left() > 0) chunks_.push_back(data_.chunk());
    return StringRef({copy.data<char>(), length});
  }

  OrcStream& data_;
  std::vector<Buffer> chunks_;
};

class DirectStrings final : public OrcColumn {
 public:
  explicit DirectStrings(const OrcColumnSource& source) : OrcColumn(source) {}

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    return data_.cut(type(), lengths_.read(count).data<std::uint32_t>(), count, wanted);
  }

  StringCutter data_{add_stream<OrcStream>(Stream::kData)};
  RunStream& lengths_ = add_stream<RunStream>(Stream::kLength, integers<std::uint32_t>());
};

class DictionaryStrings final : public OrcColumn {
 public:
  DictionaryStrings(const OrcColumnSource& source, Type declared)
      : OrcColumn(source),
        declared_(std::move(declared)),
        size_(source.stripe.encoding(source.id).integer(orc_spec::encoding::kDictionarySize)) {
    if (size_ > kMostValues)
      throw Error(ErrorCode::kLimit, "its dictionary claims " + std::to_string(size_) + " entries");
  }

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    Buffer codes = pick(codes_.read(count), sizeof(RowId), wanted);
    if (wanted.count == 0) return {};
    if (largest_of(codes.data<RowId>(), wanted.count) >= size_)
      throw_damaged("a dictionary code is out of range");
    if (!entries_) entries_ = source().stripe.dictionary(source().id, [&] { return load_entries(); });
    return Column::dictionary(entries_, std::move(codes), wanted.count);
  }

  Column with_nulls(const Column& values, Buffer validity, std::size_t rows) override {
    Buffer codes = Buffer::of<RowId>(rows);
    spread_codes(values.indices(), validity, rows, size_, codes.data<RowId>());
    return Column::dictionary(entries_, std::move(codes), rows);
  }

  /// A NULL follows them if any row needs it.
  Column load_entries() {
    const OrcStripe& stripe = source().stripe;
    const Buffer lengths =
        RunStream(source().inflater, extent_of(Stream::kLength), integers<std::uint32_t>()).read(size_);
    OrcStream text(source().inflater, extent_of(Stream::kDictionaryData));
    const Column stored =
        StringCutter(text).cut(type(), lengths.data<std::uint32_t>(), size_, {.count = size_});
    const Column entries = conform(stored, declared_, stripe.tail().conformance).flatten_keeping_width();
    return stripe.stream(source().id, Stream::kPresent) ? with_null_appended(entries) : compact(entries);
  }

  Type declared_;
  std::uint64_t size_;
  Column entries_;
  RunStream& codes_ = add_stream<RunStream>(Stream::kData, integers<std::uint32_t>());
};

}  // namespace

std::unique_ptr<OrcColumn> make_orc_strings(const OrcColumnSource& source, const Type& declared) {
  if (source.stripe.has_dictionary(source.id)) return std::make_unique<DictionaryStrings>(source, declared);
  return std::make_unique<DirectStrings>(source);
}

}  // namespace jaldi
