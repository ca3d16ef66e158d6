#include <numeric>

#include "operators/formats/column_parts.h"
#include "operators/formats/orc/orc_column.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/padding.h"

namespace jaldi {
namespace {

using orc_spec::Stream;

/// The source's child at `place`.
std::unique_ptr<OrcColumn> make_child(const OrcColumnSource& source, std::size_t place, const Type& type) {
  const OrcColumnId id = source.stripe.tail().types[source.id].children[place];
  return make_orc_column({source.stripe, source.inflater, id, type}, type);
}

/// Also where nothing is wanted.
Column read_column(OrcColumn& column, const Type& type, std::size_t count, const Positions& wanted) {
  if (wanted.count > 0) return column.read(count, wanted);
  column.skip(count);
  return column_of(type, {});
}

/// The children of a struct, or the keys and values of a map.
class Fields {
 public:
  explicit Fields(Type type) : type_(std::move(type)) {}

  void add(OrcColumn& field) { fields_.push_back(&field); }

  Column read(std::size_t count, const Positions& wanted) {
    std::vector<Column> columns;
    for (OrcColumn* field : fields_)
      columns.push_back(read_column(*field, type_.fields()[columns.size()].type, count, wanted));
    return make_struct_column(type_, wanted.count, {}, std::move(columns));
  }

 private:
  Type type_;
  std::vector<OrcColumn*> fields_;
};

class Structs final : public OrcColumn {
 public:
  explicit Structs(const OrcColumnSource& source) : OrcColumn(source), fields_(type()) {
    for (std::size_t i = 0; i < type().fields().size(); ++i)
      fields_.add(add_child(make_child(source, i, type().fields()[i].type)));
  }

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    return fields_.read(count, wanted);
  }

  Fields fields_;
};

class OneField final : public OrcColumn {
 public:
  OneField(const OrcColumnSource& source, std::unique_ptr<OrcColumn> field)
      : OrcColumn(source), field_(add_child(std::move(field))) {}

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    return field_.read(count, wanted);
  }

  OrcColumn& field_;
};

/// Maps too.
class Lists final : public OrcColumn {
 public:
  explicit Lists(const OrcColumnSource& source) : OrcColumn(source), entries_(type().element()) {
    if (type().kind() == TypeKind::kArray) elements_ = &add_child(make_child(source, 0, type().element()));
    for (std::size_t i = 0; elements_ == nullptr && i < 2; ++i)
      entries_.add(add_child(make_child(source, i, type().element().fields()[i].type)));
  }

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    const Buffer all_lengths = lengths_.read(count);
    const auto* lengths = all_lengths.data<std::uint32_t>();
    const std::uint64_t total = std::accumulate(lengths, lengths + count, std::uint64_t{0});
    if (total > kMostValues)
      throw Error(ErrorCode::kLimit, "one batch of its lists claims " + std::to_string(total) + " elements");

    const Buffer ranges = Buffer::of<ListRange>(wanted.count);
    std::uint32_t* offsets = wanted.is_range() ? nullptr : offsets_.get(total);
    std::uint32_t kept = 0;
    std::uint32_t next = 0;
    for (std::size_t i = 0, row = 0; i < wanted.count; ++i, next += lengths[row++]) {
      for (; row < wanted[i]; ++row) next += lengths[row];
      ranges.data<ListRange>()[i] = {kept, lengths[row]};
      if (offsets != nullptr) std::iota(offsets + kept, offsets + kept + lengths[row], next);
      kept += lengths[row];
    }
    const Positions elements{offsets != nullptr ? 0 : next - kept, offsets, kept};
    return make_list_column(type(), wanted.count, ranges, {},
                            elements_ != nullptr ? read_column(*elements_, type().element(), total, elements)
                                                 : entries_.read(total, elements));
  }

  RunStream& lengths_ = add_stream<RunStream>(Stream::kLength, integers<std::uint32_t>());
  OrcColumn* elements_ = nullptr;
  Fields entries_;
  Scratch<std::uint32_t> offsets_;
};

/// Each choice has a row only for the rows that have its tag.
class Unions final : public OrcColumn {
 public:
  explicit Unions(const OrcColumnSource& source) : OrcColumn(source) {
    for (std::size_t i = 1; i < type().fields().size(); ++i)
      choices_.push_back(&add_child(make_child(source, i - 1, type().fields()[i].type)));
  }

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    const Buffer all_tags = tags_.read(count);
    const std::span tags(all_tags.data<std::uint8_t>(), count);
    if (count > 0 && std::ranges::max(tags) >= choices_.size()) throw_damaged("a union has no such choice");
    std::vector<Column> fields{
        Column::flat(TypeKind::kTinyInt, wanted.count, {.values = pick(all_tags, 1, wanted)})};
    for (std::size_t tag = 0; tag < choices_.size(); ++tag) {
      std::vector<RowId> places(count, kPaddingRow);
      RowId chosen = 0;
      for (std::size_t row = 0; row < count; ++row) {
        if (tags[row] == tag) places[row] = chosen++;
      }
      for (std::size_t i = 0; i < wanted.count; ++i) places[i] = places[wanted[i]];
      const Column values =
          read_column(*choices_[tag], type().fields()[tag + 1].type, chosen, {.count = chosen});
      fields.push_back(take_padded(values, {places.data(), wanted.count}));
    }
    return make_struct_column(type(), wanted.count, {}, std::move(fields));
  }

  RunStream& tags_ = add_stream<RunStream>(Stream::kData);
  std::vector<OrcColumn*> choices_;
};

}  // namespace

std::unique_ptr<OrcColumn> make_orc_field(const OrcColumnSource& source, std::unique_ptr<OrcColumn> field) {
  return std::make_unique<OneField>(source, std::move(field));
}

std::unique_ptr<OrcColumn> make_orc_nested(const OrcColumnSource& source) {
  switch (source.stripe.tail().types[source.id].kind) {
    case orc_spec::Kind::kStruct: return std::make_unique<Structs>(source);
    case orc_spec::Kind::kUnion: return std::make_unique<Unions>(source);
    default: return std::make_unique<Lists>(source);
  }
}

}  // namespace jaldi
