#include <algorithm>

#include "operators/formats/bit_unpacking.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/orc/orc_column.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

using orc_spec::Stream;

class Booleans final : public OrcColumn {
 public:
  explicit Booleans(const OrcColumnSource& source) : OrcColumn(source) {}

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    const Buffer bits = data_.read_bitmap(count);
    return tabulate_column<std::int8_t>(
        type(), wanted.count, {},
        [wanted, words = bits.data<std::uint64_t>()](std::size_t i) { return test_bit(words, wanted[i]); });
  }

  BitStream& data_ = add_stream<BitStream>(Stream::kData);
};

/// Dates too.
class Integers final : public OrcColumn {
 public:
  explicit Integers(const OrcColumnSource& source)
      : OrcColumn(source),
        format_(type().storage() == Storage::kInt8    ? RunFormat()
                : type().storage() == Storage::kInt64 ? integers<std::int64_t>()
                                                      : integers<std::int32_t>()),
        data_(add_stream<RunStream>(Stream::kData, format_)),
        may_be_julian_(type().kind() == TypeKind::kDate && source.stripe.tail().hybrid_calendar) {}

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    Buffer values = pick(data_.read(count), format_.width, wanted);
    const auto* ints = values.data<std::int32_t>();
    if (type().storage() == Storage::kInt16)
      return tabulate_column<std::int16_t>(type(), wanted.count, {},
                                           [ints](std::size_t i) { return ints[i]; });
    if (may_be_julian_ && has_old_days({ints, wanted.count})) {
      return tabulate_column<std::int32_t>(type(), wanted.count, {},
                                           [ints](std::size_t i) { return proleptic_from_hybrid(ints[i]); });
    }
    return Column::flat(type(), wanted.count, {.values = std::move(values)});
  }

  static bool has_old_days(std::span<const std::int32_t> days) {
    // Unsigned, the days before 1970 are the largest.
    return largest_of(reinterpret_cast<const std::uint32_t*>(days.data()), days.size()) > INT32_MAX &&
           std::ranges::min(days) < kFirstGregorianDay;
  }

  RunFormat format_;
  RunStream& data_;
  bool may_be_julian_;
};

class Floats final : public OrcColumn {
 public:
  explicit Floats(const OrcColumnSource& source) : OrcColumn(source) {}

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    const std::size_t width = width_of(type().storage());
    if (wanted.count > 0)
      return Column::flat(type(), wanted.count,
                          {.values = pick(data_.read_bytes(count * width), width, wanted)});
    data_.skip_bytes(count * width);
    return {};
  }

  OrcStream& data_ = add_stream<OrcStream>(Stream::kData);
};

/// The seconds count from the start of 2015 in the writer's zone, and read as its clocks showed them.
class Timestamps final : public OrcColumn {
 public:
  explicit Timestamps(const OrcColumnSource& source)
      : OrcColumn(source),
        zone_(type().kind() == TypeKind::kTimestamp ? zone_of_writer(source.stripe.writer_zone())
                                                    : TimeZone()),
        epoch_(orc_spec::kEpochSeconds - zone_.offset_at(orc_spec::kEpochSeconds)) {}

 private:
  static TimeZone zone_of_writer(std::string_view id) {
    const std::optional<TimeZone> zone = id.empty() ? TimeZone::named(id) : TimeZone::find(id);
    if (!zone) throw_damaged("its writer's time zone '" + std::string(id) + "' is unknown");
    return *zone;
  }

  /// The lowest three bits count the trailing zeros that were left out, less one.
  static std::int64_t nanos_of(std::int64_t stored) {
    static constexpr std::array<std::int64_t, 8> kFactors{1,       100,       1000,       10'000,
                                                          100'000, 1'000'000, 10'000'000, 100'000'000};
    return (stored >> 3) * kFactors[stored & 7];
  }

  Column read_values(std::size_t count, const Positions& wanted) override {
    const Buffer all_seconds = pick(seconds_.read(count), sizeof(std::int64_t), wanted);
    const Buffer all_nanos = pick(nanos_.read(count), sizeof(std::int64_t), wanted);
    const bool is_utc = zone_.is_utc();
    const auto time_at = [&](std::size_t i) {
      const std::int64_t nanos = nanos_of(all_nanos.data<std::int64_t>()[i]);
      std::int64_t seconds = all_seconds.data<std::int64_t>()[i] + epoch_;
      seconds -= orc_spec::is_rounded_up(seconds, nanos);
      if (!is_utc) seconds += zone_.offset_at(seconds);
      return Int128{seconds} * kNanosPerSecond + nanos;
    };
    // What fits in 64 bits is later than the Julian calendar.
    bool all_fit = true;
    Column narrow = tabulate_column<std::int64_t>(type(), wanted.count, {}, [&](std::size_t i) {
      const Int128 time = time_at(i);
      all_fit &= time == static_cast<std::int64_t>(time);
      return time;
    });
    if (all_fit) return narrow;
    const bool is_hybrid = source().stripe.tail().hybrid_calendar;
    return tabulate_column<Int128>(type(), wanted.count, {}, [&](std::size_t i) {
      return is_hybrid ? proleptic_from_hybrid_nanos(time_at(i)) : time_at(i);
    });
  }

  OldJavaZone zone_;
  std::int64_t epoch_;
  RunStream& seconds_ = add_stream<RunStream>(Stream::kData, integers<std::int64_t>());
  RunStream& nanos_ = add_stream<RunStream>(Stream::kSecondary, integers<std::uint64_t>());
};

}  // namespace

std::unique_ptr<OrcColumn> make_orc_numbers(const OrcColumnSource& source) {
  if (source.type.kind() == TypeKind::kBoolean) return std::make_unique<Booleans>(source);
  if (source.type.is_floating()) return std::make_unique<Floats>(source);
  if (source.type.storage() == Storage::kInt128) return std::make_unique<Timestamps>(source);
  return std::make_unique<Integers>(source);
}

}  // namespace jaldi
