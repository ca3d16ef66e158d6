#include "operators/formats/avro/avro_decoder.h"

#include <map>

#include "operators/expression/text_parsing.h"
#include "operators/formats/avro/avro_cursor.h"
#include "operators/formats/conform.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/text/field_columns.h"
#include "operators/functions/json/json_scanner.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using enum AvroKind;

const AvroType::Member* find_member(const AvroType& record, const std::string& name) {
  auto found = std::ranges::find(record.members, name, &AvroType::Member::name);
  if (found == record.members.end()) {
    found = std::ranges::find_if(record.members,
                                 [&](const auto& member) { return equals_ignoring_case(member.name, name); });
  }
  return found == record.members.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_default(std::string_view json, const AvroType& type) {
  throw Error(ErrorCode::kInvalid,
              "its default " + std::string(json) + " is no Avro " + std::string(type.kind_name()));
}

template <typename T>
void append_raw(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// A default for bytes has a character for each.
std::string low_bytes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = next_character(text, at);
    bytes += end == at + 1 ? text[at] : static_cast<char>(text[end - 2] << 6 | (text[end - 1] & 0x3F));
  }
  return bytes;
}

void encode_default(std::string_view json, const AvroType& type, std::string& out);

void encode_nested_default(std::string_view json, const AvroType& type, std::string& out) {
  if (!json.starts_with(type.kind == kArray ? '[' : '{')) refuse_default(json, type);
  std::map<std::string, std::string_view> given;
  for_each_json_member(json, [&](std::string_view key, std::string_view value) {
    if (type.kind == kRecord) return void(given[json_string_value(key)] = value);
    append_avro_long(1, out);
    if (type.kind == kMap) append_avro_bytes(json_string_value(key), out);
    encode_default(value, *type.children[0], out);
  });
  if (type.kind != kRecord) append_avro_long(0, out);
  for (const AvroType::Member& member : type.members) {
    encode_default(
        given.try_emplace(member.name, member.default_value.empty() ? "null" : member.default_value)
            .first->second,
        *member.type, out);
  }
}

/// In the binary encoding, so that it converts as any value does.
void encode_default(std::string_view json, const AvroType& type, std::string& out) {
  const auto required = [&](const auto& value) {
    if (!value) refuse_default(json, type);
    return *value;
  };
  const auto text = [&] {
    return required(json.starts_with('"') ? std::optional(json_string_value(json)) : std::nullopt);
  };
  switch (type.kind) {
    case kNull: return;
    case kBoolean: return append_raw(json == "true", out);
    case kInt:
    case kLong: return append_avro_long(required(parse_integer(json)), out);
    case kFloat: return append_raw(required(parse_float(json[0] == '"' ? text() : json)), out);
    case kDouble: return append_raw(required(parse_double(json[0] == '"' ? text() : json)), out);
    case kString: return append_avro_bytes(text(), out);
    case kBytes: return append_avro_bytes(low_bytes(text()), out);
    case kFixed: return void(out += low_bytes(text()));
    case kEnum: return append_avro_long(std::ranges::find(type.symbols, text()) - type.symbols.begin(), out);
    case kUnion: {
      const auto branch = std::ranges::find_if(
          type.children, [&](const AvroType* child) { return (child->kind == kNull) == (json == "null"); });
      if (branch == type.children.end()) refuse_default(json, type);
      append_avro_long(branch - type.children.begin(), out);
      return encode_default(json, **branch, out);
    }
    default: return encode_nested_default(json, type, out);
  }
}

bool promotes(const AvroType& written, const Type& declared) {
  const TypeKind kind = declared.kind();
  switch (written.kind) {
    case kBoolean: return kind == TypeKind::kBoolean;
    case kInt:
      if (kind == TypeKind::kInt || kind == TypeKind::kDate) return true;
      [[fallthrough]];
    case kLong: return kind == TypeKind::kBigInt || kind == TypeKind::kTimestamp || declared.is_floating();
    case kFloat: return declared.is_floating();
    case kDouble: return kind == TypeKind::kDouble;
    case kRecord: return kind == TypeKind::kStruct;
    case kArray: return kind == TypeKind::kArray;
    case kMap: return kind == TypeKind::kMap;
    case kEnum: return declared.is_text();
    default:
      return declared.storage() == Storage::kString ||
             (kind == TypeKind::kDecimal && written.logical_type == "decimal");
  }
}

Buffer validity_of(AvroDecoder::Starts starts) {
  if (std::ranges::find(starts, nullptr) == starts.end()) return {};
  return make_bitmap_from(starts.size(), [&](std::size_t row) { return starts[row] != nullptr; });
}

/// Big-endian two's complement.
Int128 unscaled_value(std::string_view bytes, int precision) {
  Int128 value = !bytes.empty() && static_cast<std::int8_t>(bytes[0]) < 0 ? -1 : 0;
  bool fits = true;
  for (const unsigned char byte : bytes) {
    fits &= value >> 119 == value >> 127;
    value = value << 8 | byte;
  }
  if (!fits || value >= kPowersOfTen[precision] || value <= -kPowersOfTen[precision]) {
    AvroCursor::damaged("a decimal has more digits than its type");
  }
  return value;
}

}  // namespace

AvroSource::AvroSource(const std::string& name, const AvroType& written_record,
                       const AvroType* expected_record)
    : expected(expected_record == nullptr ? nullptr : find_member(*expected_record, name)) {
  const AvroType::Member* member = find_member(written_record, expected == nullptr ? name : expected->name);
  for (std::size_t i = 0; member == nullptr && expected != nullptr && i < expected->aliases.size(); ++i) {
    member = find_member(written_record, expected->aliases[i]);
  }
  if (member == nullptr) return;
  position = member - written_record.members.data();
  written = member->type;
}

template <typename T, typename Read>
FlatParts AvroDecoder::read_each(Starts starts, Read read) const {
  FlatParts parts{.values = Buffer::of<T>(starts.size()), .validity = validity_of(starts)};
  T* values = parts.values.data<T>();
  for (std::size_t row = 0; row < starts.size(); ++row) {
    AvroCursor cursor(starts[row], end_);
    values[row] = starts[row] == nullptr ? T() : static_cast<T>(read(cursor));
  }
  return parts;
}

Column AvroDecoder::decode_field(Starts starts, const AvroSource& source, const Type& declared) const {
  const AvroType* expected = source.expected == nullptr ? nullptr : source.expected->type;
  if (source.written != nullptr) return decode(starts, *source.written, expected, declared);
  const std::string_view json = expected == nullptr ? "null" : source.expected->default_value;
  if (json.empty() && expected->kind != kUnion && expected->kind != kNull) {
    throw Error(ErrorCode::kType,
                "the file lacks the field '" + source.expected->name + "', which has no default");
  }
  if (json.empty() || json == "null") return Column::constant(declared, Value(), starts.size());
  std::string encoded;
  encode_default(json, *expected, encoded);
  const Buffer block = Buffer::copy_of(encoded.data(), encoded.size());
  const char* start = block.data<char>();
  return Column::repeat(
      AvroDecoder(block, encoded.size(), clock_).decode({&start, 1}, *expected, expected, declared), 0,
      starts.size());
}

Column AvroDecoder::decode(Starts starts, const AvroType& written, const AvroType* expected,
                           const Type& declared) const {
  if (written.kind == kNull ||
      std::ranges::all_of(starts, [](const char* start) { return start == nullptr; })) {
    return Column::constant(declared, Value(), starts.size());
  }
  if (written.kind == kUnion) return decode_union(starts, written, expected, declared);
  if (!promotes(written, declared)) {
    throw Error(ErrorCode::kType,
                "an Avro " + std::string(written.kind_name()) + " cannot be read as " + declared.to_string());
  }
  if (expected != nullptr)
    expected = expected->without_null().kind == written.kind ? &expected->without_null() : nullptr;
  if (written.kind == kRecord) return decode_records(starts, written, expected, declared);
  if (declared.is_nested()) return decode_lists(starts, written, expected, declared);
  return conform(written.kind == kEnum ? decode_symbols(starts, written, expected)
                                       : decode_primitives(starts, written, declared),
                 declared);
}

Column AvroDecoder::decode_union(Starts starts, const AvroType& written, const AvroType* expected,
                                 const Type& declared) const {
  const std::size_t rows = starts.size();
  std::vector<const char*> values(rows);
  std::vector<const AvroType*> branches(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (starts[row] == nullptr) continue;
    AvroCursor cursor(starts[row], end_);
    branches[row] = written.children[cursor.read_index(written.children.size())];
    if (branches[row]->kind != kNull) values[row] = cursor.at();
  }
  if (written.without_null().kind != kUnion)
    return decode(values, written.without_null(), expected, declared);

  std::map<const AvroType*, std::vector<RowId>> rows_by_branch;
  for (RowId row = 0; row < rows; ++row) {
    if (values[row] != nullptr) rows_by_branch[branches[row]].push_back(row);
  }
  ColumnBuilder all(declared);
  all.append_null();
  std::vector<RowId> places(rows, 0);
  for (const auto& [branch, own_rows] : rows_by_branch) {
    std::vector<const char*> own;
    for (const RowId row : own_rows) {
      places[row] = all.size() + own.size();
      own.push_back(values[row]);
    }
    all.append(decode(own, *branch, expected, declared));
  }
  return take(all.build(), places);
}

Column AvroDecoder::decode_records(Starts starts, const AvroType& written, const AvroType* expected,
                                   const Type& declared) const {
  const std::size_t rows = starts.size();
  std::vector<AvroSource> sources;
  // Only for the written fields that are read.
  std::vector<std::vector<const char*>> member_starts(written.members.size());
  for (const Field& field : declared.fields()) {
    if (const auto position = sources.emplace_back(field.name, written, expected).position)
      member_starts[*position].resize(rows);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    AvroCursor cursor(starts[row], end_);
    for (std::size_t member = 0; starts[row] != nullptr && member < member_starts.size(); ++member) {
      if (!member_starts[member].empty()) member_starts[member][row] = cursor.at();
      cursor.skip(*written.members[member].type);
    }
  }
  std::vector<Column> fields;
  for (const AvroSource& source : sources) {
    fields.push_back(decode_field(source.position ? member_starts[*source.position] : starts, source,
                                  declared.fields()[fields.size()].type));
  }
  return make_struct_column(declared, rows, validity_of(starts), std::move(fields));
}

Column AvroDecoder::decode_lists(Starts starts, const AvroType& written, const AvroType* expected,
                                 const Type& declared) const {
  std::vector<const char*> key_starts;
  std::vector<const char*> value_starts;
  const FlatParts parts = read_each<ListRange>(starts, [&](AvroCursor& cursor) {
    const auto first = static_cast<std::uint32_t>(value_starts.size());
    cursor.read_items(written, [&] {
      if (written.kind == kMap) {
        key_starts.push_back(cursor.at());
        cursor.read_bytes();
      }
      value_starts.push_back(cursor.at());
      cursor.skip(*written.children[0]);
    });
    return ListRange{first, static_cast<std::uint32_t>(value_starts.size() - first)};
  });
  const Type& element = declared.element();
  Column elements =
      decode(value_starts, *written.children[0], expected == nullptr ? nullptr : expected->children[0],
             written.kind == kMap ? element.fields()[1].type : element);
  if (written.kind == kMap) {
    const Column keys = decode(key_starts, {kString}, nullptr, element.fields()[0].type);
    elements =
        take(make_struct_column(element, keys.size(), {}, {keys, elements}),
             drop_repeated_keys(keys, {parts.values.data<ListRange>(), starts.size()}, /*last_wins=*/true));
  }
  return make_list_column(declared, starts.size(), parts.values, parts.validity, elements);
}

Column AvroDecoder::decode_primitives(Starts starts, const AvroType& written, const Type& declared) const {
  if (declared.kind() == TypeKind::kDecimal) return decode_decimals(starts, written);
  if (declared.kind() == TypeKind::kTimestamp) return decode_timestamps(starts, written);
  const auto column = [&](TypeKind kind, FlatParts parts) {
    return Column::flat(kind, starts.size(), std::move(parts));
  };
  const auto floating = [&]<typename T>(T value) {
    return read_each<T>(starts, [&](AvroCursor& cursor) {
      std::memcpy(&value, cursor.read_fixed(sizeof value).data(), sizeof value);
      return value;
    });
  };
  switch (written.kind) {
    case kBoolean:
      return column(TypeKind::kBoolean, read_each<std::int8_t>(starts, [](AvroCursor& cursor) {
                      return cursor.read_fixed(1)[0] != 0;
                    }));
    case kInt: {
      const bool is_date = declared.kind() == TypeKind::kDate;
      return column(is_date ? TypeKind::kDate : TypeKind::kInt,
                    read_each<std::int32_t>(starts, [&](AvroCursor& cursor) {
                      const auto value = static_cast<std::int32_t>(cursor.read_long());
                      return is_date && clock_.is_hybrid ? proleptic_from_hybrid(value) : value;
                    }));
    }
    case kLong:
      return column(TypeKind::kBigInt,
                    read_each<std::int64_t>(starts, [](AvroCursor& cursor) { return cursor.read_long(); }));
    case kFloat: return column(TypeKind::kFloat, floating(0.0F));
    case kDouble: return column(TypeKind::kDouble, floating(0.0));
    default:
      FlatParts parts = read_each<StringRef>(starts, [&](AvroCursor& cursor) {
        const std::string_view bytes =
            written.kind == kFixed ? cursor.read_fixed(written.size) : cursor.read_bytes();
        return StringRef::from_padded(bytes.data(), bytes.size());
      });
      parts.string_data = {block_};
      return column(declared.is_text() ? TypeKind::kString : TypeKind::kBinary, std::move(parts));
  }
}

Column AvroDecoder::decode_symbols(Starts starts, const AvroType& written, const AvroType* expected) const {
  StringArena arena;
  std::vector<StringRef> symbols;
  for (const std::string& symbol : written.symbols) {
    const bool falls_back =
        expected != nullptr && expected->default_symbol && std::ranges::count(expected->symbols, symbol) == 0;
    symbols.push_back(arena.copy(falls_back ? *expected->default_symbol : symbol));
  }
  FlatParts parts = read_each<StringRef>(
      starts, [&](AvroCursor& cursor) { return symbols[cursor.read_index(symbols.size())]; });
  parts.string_data = arena.blocks();
  return Column::flat(TypeKind::kString, starts.size(), std::move(parts));
}

Column AvroDecoder::decode_decimals(Starts starts, const AvroType& written) const {
  const Type type = Type::decimal(std::min(written.precision, Type::kMaxPrecision), written.scale);
  return narrowest_column(
      type, starts.size(), read_each<Int128>(starts, [&](AvroCursor& cursor) {
        return unscaled_value(written.kind == kFixed ? cursor.read_fixed(written.size) : cursor.read_bytes(),
                              type.precision());
      }));
}

Column AvroDecoder::decode_timestamps(Starts starts, const AvroType& written) const {
  constexpr std::int64_t kNanosPerMilli = 1'000'000;
  const Int128 unit = written.nanos_per_unit() == 0 ? kNanosPerMilli : written.nanos_per_unit();
  const TimeZone zone = written.logical_type.starts_with("local") ? TimeZone() : clock_.zone;
  return narrowest_column(TypeKind::kTimestamp, starts.size(),
                          read_each<Int128>(starts, [&](AvroCursor& cursor) {
                            const Int128 nanos = zone.to_local(cursor.read_long() * unit);
                            return clock_.is_hybrid ? proleptic_from_hybrid_nanos(nanos) : nanos;
                          }));
}

}  // namespace jaldi
