#include "operators/formats/orc/orc_tail.h"

#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <array>
#include <map>

#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using google::protobuf::UnknownField;
using google::protobuf::UnknownFieldSet;

void refuse_acid(const std::vector<std::string>& names) {
  constexpr std::array<std::string_view, 6> kAcidColumns{"operation", "originalTransaction", "bucket",
                                                         "rowId",     "currentTransaction",  "row"};
  if (std::ranges::equal(names, kAcidColumns, equals_ignoring_case)) {
    throw Error(ErrorCode::kUnsupported,
                "it belongs to an ACID (transactional) table, which is not supported");
  }
}

const UnknownField* find_field(const UnknownFieldSet& message, int number, UnknownField::Type type) {
  for (int i = 0; i < message.field_count(); ++i) {
    if (message.field(i).number() == number && message.field(i).type() == type) return &message.field(i);
  }
  return nullptr;
}

/// The library does not expose Footer.calendar.
bool has_proleptic_calendar(const orc::Reader& reader, bool if_unknown) {
  constexpr int kFooterOfTail = 2;
  constexpr int kCalendarOfFooter = 11;
  constexpr std::uint64_t kProlepticGregorian = 2;
  UnknownFieldSet tail;
  UnknownFieldSet footer;
  if (!tail.ParseFromString(reader.getSerializedFileTail())) return if_unknown;
  const UnknownField* bytes = find_field(tail, kFooterOfTail, UnknownField::TYPE_LENGTH_DELIMITED);
  if (bytes == nullptr || !footer.ParseFromString(bytes->length_delimited())) return if_unknown;
  const UnknownField* calendar = find_field(footer, kCalendarOfFooter, UnknownField::TYPE_VARINT);
  return calendar == nullptr || calendar->varint() == 0 ? if_unknown
                                                        : calendar->varint() == kProlepticGregorian;
}

std::vector<OrcStripe> list_stripes(const orc::Reader& reader) {
  std::vector<OrcStripe> stripes;
  std::uint64_t rows = 0;
  for (std::size_t i = 0; i < reader.getNumberOfStripes(); ++i) {
    const auto stripe = reader.getStripe(i);
    if (stripe->getOffset() >= reader.getFileLength() ||
        (i > 0 && stripe->getOffset() <= stripes.back().offset)) {
      throw Error(ErrorCode::kData, "it is damaged: a stripe is out of place");
    }
    stripes.push_back({stripe->getOffset(), rows, stripe->getNumberOfRows()});
    rows += stripe->getNumberOfRows();
  }
  // Some writers leave the total out.
  if (reader.getNumberOfRows() != 0 && rows != reader.getNumberOfRows()) {
    throw Error(ErrorCode::kData, "it is damaged: its row counts disagree");
  }
  return stripes;
}

/// Old versions of Hive wrote _col0, _col1 and so on in place of names.
bool is_placeholder(std::string_view name) {
  return name.starts_with("_col") && name.find_first_not_of("0123456789", 4) == std::string_view::npos;
}

}  // namespace

OrcTail::OrcTail(std::unique_ptr<InputFile> file, const FormatProperties& properties)
    : error_context("cannot read the ORC file '" + file->path() + "'") {
  if (file->size() == 0) return;
  call_orc(error_context + ", which is truncated, damaged or of another format", [&] {
    reader = orc::createReader(as_orc_stream(std::move(file)), orc::ReaderOptions().setMemoryPool(memory));
  });
  call_orc(error_context, [&] {
    refuse_acid(column_names());
    stripes = list_stripes(*reader);
    hybrid_calendar = reader->hasMetadataValue(kOrcJulianNote) ||
                      !has_proleptic_calendar(
                          *reader, boolean_property(properties, "orc.proleptic.gregorian.default", false));
    const bool is_forced = boolean_property(properties, "orc.force.positional.evolution", true);
    matches_by_position = is_forced || std::ranges::all_of(column_names(), is_placeholder);
    is_case_sensitive = boolean_property(properties, "orc.schema.evolution.case.sensitive", true);
    const std::uint64_t levels =
        is_forced ? count_property(properties, "orc.force.positional.evolution.level", 1) : 1;
    conformance.positional_levels = static_cast<int>(std::min<std::uint64_t>(levels, INT32_MAX)) - 1;
  });
}

std::vector<std::string> OrcTail::column_names() const {
  if (!holds_rows()) return {"_col0"};
  const orc::Type& row = reader->getType();
  std::vector<std::string> names;
  for (std::size_t i = 0; i < row.getSubtypeCount(); ++i) names.push_back(row.getFieldName(i));
  return names;
}

const orc::Type& OrcTail::column_type(std::size_t column) const {
  return holds_rows() ? *reader->getType().getSubtype(column) : reader->getType();
}

std::vector<SplitRows> OrcTail::index_entries(std::size_t stripe) const {
  const std::uint64_t stride = reader->getRowIndexStride();
  const std::uint64_t rows = stripes[stripe].rows;
  // Each entry takes some bytes, however well it compresses; a damaged count of rows may be any number.
  constexpr std::uint64_t kMostEntriesInByte = 1024;
  if (stride == 0 || rows / stride / kMostEntriesInByte >= reader->getStripe(stripe)->getIndexLength())
    return {};
  std::vector<SplitRows> entries;
  for (std::uint64_t row = 0; row < rows; row += stride)
    entries.push_back({row, std::min(row + stride, rows)});
  return entries;
}

std::vector<std::optional<std::size_t>> OrcTail::match_columns(const Schema& declared) const {
  std::vector<std::optional<std::size_t>> matches(declared.size());
  if (stripes.empty()) return matches;
  const std::vector<std::string> names = column_names();
  if (matches_by_position) {
    for (std::size_t i = 0; i < std::min(names.size(), declared.size()); ++i) matches[i] = i;
    return matches;
  }
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < names.size(); ++i) positions.emplace(names[i], i);
  for (std::size_t i = 0; !is_case_sensitive && i < names.size(); ++i)
    positions.emplace(to_lower(names[i]), i);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (const auto found = positions.find(declared[i].name); found != positions.end())
      matches[i] = found->second;
  }
  return matches;
}

}  // namespace jaldi
