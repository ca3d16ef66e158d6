#include "operators/formats/orc/orc_column.h"

#include <algorithm>

#include "runtime/columns/padding.h"

namespace jaldi {
namespace {

bool is_integer_decimal(const OrcColumnSource& source) {
  return source.stripe.tail().has_integer_decimals && source.type.kind() == TypeKind::kDecimal &&
         source.type.storage() == Storage::kInt64;
}

}  // namespace

OrcColumn::OrcColumn(OrcColumnSource source) : source_(std::move(source)) {
  if (source_.stripe.stream(source_.id, orc_spec::Stream::kPresent))
    present_ = &add_stream<BitStream>(orc_spec::Stream::kPresent);
}

Column OrcColumn::read(std::size_t count, const Positions& wanted) {
  if (present_ == nullptr) return read_values(count, wanted);
  Buffer bitmap = present_->read_bitmap(count);
  const std::size_t values = count_set_bits(bitmap.data<std::uint64_t>(), count);
  if (values == count || wanted.count == 0) return read_values(values, wanted);
  Buffer validity;
  const Positions present = Presence(std::move(bitmap)).locate(wanted, validity, offsets_);
  const Column found = read_values(values, present);
  if (present.count == 0) return Column::constant(type(), Value(), wanted.count);
  return present.count == wanted.count ? found : with_nulls(found, std::move(validity), wanted.count);
}

void OrcColumn::skip(std::uint64_t count) {
  constexpr std::uint64_t kRowsAtOnce = 4096;
  for (std::uint64_t some = 0; count > 0; count -= some) read(some = std::min(count, kRowsAtOnce), {});
}

Column OrcColumn::with_nulls(const Column& values, Buffer validity, std::size_t rows) {
  if (values.is_flat() && !values.may_have_nulls() && values.storage() != Storage::kStruct)
    return spread(values, std::move(validity), rows);
  std::vector<RowId> places(rows, kPaddingRow);
  for (RowId row = 0, next = 0; row < rows; ++row) {
    if (test_bit(validity.data<std::uint64_t>(), row)) places[row] = next++;
  }
  return take_padded(values, places);
}

bool OrcColumn::with_positions(std::size_t entry, void (OrcStream::*use)(StreamPosition)) {
  StreamPositions found;
  if (!find_positions(entry, found)) return false;
  for (const auto& [stream, position] : found) (stream->*use)(position);
  return true;
}

bool OrcColumn::find_positions(std::size_t entry, StreamPositions& found) {
  if (!streams_.empty()) {
    const auto index = source_.stripe.index(source_.id);
    if (entry >= index.size()) return false;
    const auto numbers = ProtoMessage(index[entry]).all_integers(orc_spec::index_entry::kPositions);
    std::span rest(numbers);
    for (const auto& stream : streams_) {
      if (stream->position_size() > rest.size()) return false;
      const auto own = rest.first(stream->position_size());
      found.emplace_back(stream.get(), std::vector(own.begin(), own.end()));
      rest = rest.subspan(own.size());
    }
    if (!rest.empty()) return false;
  }
  return std::ranges::all_of(children_,
                             [&](const auto& child) { return child->find_positions(entry, found); });
}

RunFormat::Scheme OrcColumn::integer_scheme() const {
  // Java marks these as having the old runs.
  if (is_integer_decimal(source_)) return RunFormat::kIntegersV2;
  const bool is_old = source_.stripe.encoding_kind(source_.id) < orc_spec::Encoding::kDirectV2;
  return is_old ? RunFormat::kIntegersV1 : RunFormat::kIntegersV2;
}

std::unique_ptr<OrcColumn> make_orc_column(const OrcColumnSource& source, const Type& declared) {
  if (source.type.is_nested()) return make_orc_nested(source);
  if (source.type.storage() == Storage::kString) return make_orc_strings(source, declared);
  const bool has_varints = source.type.kind() == TypeKind::kDecimal && !is_integer_decimal(source);
  return has_varints ? make_orc_decimals(source) : make_orc_numbers(source);
}

}  // namespace jaldi
