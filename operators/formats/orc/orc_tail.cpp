#include "operators/formats/orc/orc_tail.h"

#include <algorithm>
#include <array>
#include <map>

#include "operators/formats/orc/orc_stream.h"
#include "operators/formats/orc/proto_message.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using orc_spec::kMagic;

void refuse_acid(const std::vector<std::string_view>& names) {
  constexpr std::array<std::string_view, 6> kAcidColumns{"operation", "originalTransaction", "bucket",
                                                         "rowId",     "currentTransaction",  "row"};
  if (std::ranges::equal(names, kAcidColumns, equals_ignoring_case)) {
    throw Error(ErrorCode::kUnsupported,
                "it belongs to an ACID (transactional) table, which is not supported");
  }
}

/// Hive 0.11 put the name of the format only at the start.
bool begins_with_magic(const OrcSource& source) {
  std::array<char, kMagic.size()> first{};
  source.read({0, first.size()}, first.data());
  return std::ranges::equal(first, kMagic);
}

bool has_hybrid_calendar(const ProtoMessage& footer, const FormatProperties& properties) {
  const bool is_proleptic_by_default = boolean_property(properties, "orc.proleptic.gregorian.default", false);
  const std::uint64_t calendar = footer.integer(orc_spec::footer::kCalendar);
  return calendar == 0 ? !is_proleptic_by_default
                       : calendar != static_cast<int>(orc_spec::Calendar::kProleptic);
}

std::vector<OrcStripeInfo> list_stripes(const ProtoMessage& footer, std::uint64_t file_size,
                                        std::uint64_t stride) {
  namespace field = orc_spec::stripe;
  // Each entry takes some bytes, however well it compresses; a damaged count of rows may be any number.
  constexpr std::uint64_t kMostEntriesInByte = 1024;
  constexpr std::uint64_t kMostRows = 1ULL << 40;
  std::vector<OrcStripeInfo> stripes;
  std::uint64_t rows = 0;
  std::uint64_t end = 0;
  for (const std::string_view bytes : footer.all_bytes(orc_spec::footer::kStripes)) {
    const ProtoMessage message(bytes);
    const auto size = [&](int which) { return std::min(message.integer(which), file_size); };
    OrcStripeInfo stripe{
        .streams = {size(field::kOffset), size(field::kIndexLength) + size(field::kDataLength)},
        .footer_size = size(field::kFooterLength),
        .rows = message.integer(field::kRows)};
    if (stripe.streams.offset < end || stripe.streams.end() + stripe.footer_size >= file_size)
      throw_damaged("it is damaged: a stripe is out of place");
    if (stripe.rows > kMostRows) throw_damaged("it is damaged: a stripe has too many rows");
    if (stride > 0 && stripe.rows / stride / kMostEntriesInByte < size(field::kIndexLength))
      stripe.index_entries = (stripe.rows + stride - 1) / stride;
    end = stripe.streams.end() + stripe.footer_size;
    rows += stripe.rows;
    stripes.push_back(stripe);
  }
  // Some writers leave the total out.
  const std::uint64_t total = footer.integer(orc_spec::footer::kRows);
  if (total != 0 && rows != total) throw_damaged("it is damaged: its row counts disagree");
  return stripes;
}

/// Old versions of Hive wrote _col0, _col1 and so on in place of names.
bool is_placeholder(std::string_view name) {
  return name.starts_with("_col") && name.find_first_not_of("0123456789", 4) == std::string_view::npos;
}

}  // namespace

OrcTail::OrcTail(std::unique_ptr<InputFile> file, const FormatProperties& properties)
    : error_context("cannot read the ORC file '" + file->path() + "'"), source(std::move(file)) {
  if (source.file->size() == 0) return;
  in_context(error_context + ", which is truncated, damaged or of another format",
             [&] { read_postscript(); });
  in_context(error_context, [&] { read_footer(properties); });
}

void OrcTail::read_postscript() {
  namespace field = orc_spec::postscript;
  std::string_view bytes(source.last_bytes.data<char>(), source.last_bytes.size() - 1);
  const std::size_t size = source.last_bytes.data<std::uint8_t>()[bytes.size()];
  if (size > bytes.size() || !(bytes.ends_with(kMagic) || begins_with_magic(source)))
    throw_damaged("it does not end as ORC does");
  const ProtoMessage postscript(bytes.substr(bytes.size() - size));

  if (postscript.has(field::kChunkBytes)) source.chunk_bytes = postscript.integer(field::kChunkBytes);
  source.codec = orc_codec(static_cast<orc_spec::Compression>(
      std::min<std::uint64_t>(postscript.integer(field::kCompression), UINT8_MAX)));
  if (source.codec && (source.chunk_bytes == 0 || source.chunk_bytes > orc_spec::kMostChunkBytes))
    throw_damaged("the size of its chunks is out of range");
  writer.version = postscript.integer(field::kWriterVersion);
  has_integer_decimals = postscript.all_integers(field::kVersion) == std::vector<std::uint64_t>{1, 9999};

  std::uint64_t offset = source.file->size() - 1 - size;
  const auto take_last = [&](std::uint64_t length) {
    if (length > offset) throw_damaged("its footer is longer than it is");
    return ByteExtent{offset -= length, length};
  };
  footer_ = inflate(take_last(postscript.integer(field::kFooterLength)));
  statistics_extent_ = take_last(postscript.integer(field::kMetadataLength));
  types = parse_orc_types(ProtoMessage(footer_).all_bytes(orc_spec::footer::kTypes));
}

void OrcTail::read_footer(const FormatProperties& properties) {
  namespace field = orc_spec::footer;
  const ProtoMessage footer(footer_);
  const std::vector<std::string_view> names = column_names();
  refuse_acid(names);
  index_stride = static_cast<std::uint32_t>(footer.integer(field::kIndexStride));
  stripes = list_stripes(footer, source.file->size(), index_stride);
  writer.id = footer.integer(field::kWriter);
  writer.software = footer.bytes(field::kSoftwareVersion);
  hybrid_calendar = has_hybrid_calendar(footer, properties);

  const bool is_forced = boolean_property(properties, "orc.force.positional.evolution", true);
  matches_by_position_ = is_forced || std::ranges::all_of(names, is_placeholder);
  is_case_sensitive_ = boolean_property(properties, "orc.schema.evolution.case.sensitive", true);
  const std::uint64_t levels =
      is_forced ? count_property(properties, "orc.force.positional.evolution.level", 1) : 1;
  conformance.positional_levels = static_cast<int>(std::min<std::uint64_t>(levels, INT32_MAX)) - 1;
}

std::vector<std::string_view> OrcTail::column_names() const {
  return holds_rows() ? types[0].field_names : std::vector<std::string_view>{"_col0"};
}

std::vector<std::optional<OrcColumnId>> OrcTail::match_columns(const Schema& declared) const {
  std::vector<std::optional<OrcColumnId>> matches(declared.size());
  if (stripes.empty()) return matches;
  const std::vector<std::string_view> names = column_names();
  if (matches_by_position_) {
    for (std::size_t i = 0; i < std::min(names.size(), declared.size()); ++i) matches[i] = column_id(i);
    return matches;
  }
  std::map<std::string, OrcColumnId> ids;
  for (std::size_t i = 0; i < names.size(); ++i) ids.emplace(names[i], column_id(i));
  for (std::size_t i = 0; !is_case_sensitive_ && i < names.size(); ++i)
    ids.emplace(to_lower(names[i]), column_id(i));
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (const auto found = ids.find(declared[i].name); found != ids.end()) matches[i] = found->second;
  }
  return matches;
}

Buffer OrcTail::inflate(ByteExtent extent) const {
  const std::lock_guard lock(inflater_mutex_);
  if (!inflater_) inflater_.emplace(source);
  return OrcStream(*inflater_, extent).read_to_end();
}

std::string_view OrcTail::stripe_statistics(std::size_t stripe, OrcColumnId column) const {
  const std::lock_guard lock(statistics_mutex_);
  if (stripes.size() == 1 && !parsed_stripe_) {
    // Those of the whole file are inflated already.
    statistics_of_columns_ = ProtoMessage(footer_).all_bytes(orc_spec::footer::kStatistics);
    parsed_stripe_ = 0;
  }
  if (parsed_stripe_ != stripe) {
    if (!statistics_) {
      Buffer bytes = inflate(statistics_extent_);
      statistics_of_stripes_ = ProtoMessage(bytes).all_bytes(orc_spec::kEntries);
      statistics_ = std::move(bytes);
    }
    if (statistics_of_stripes_.size() != stripes.size()) return {};
    statistics_of_columns_ = ProtoMessage(statistics_of_stripes_[stripe]).all_bytes(orc_spec::kEntries);
    parsed_stripe_ = stripe;
  }
  return column < statistics_of_columns_.size() ? statistics_of_columns_[column] : std::string_view();
}

}  // namespace jaldi
