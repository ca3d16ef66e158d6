#include <numeric>

#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/orc/bloom_hashing.h"
#include "operators/formats/orc/byte_window.h"
#include "operators/formats/orc/orc_column_writer.h"
#include "operators/formats/orc/run_encoder.h"
#include "runtime/types/time_zone.h"

namespace jaldi {
namespace {

using orc_spec::Stream;
using Children = std::vector<Column>;

template <typename T>
std::span<const T> span_of(const Column& flat) {
  return {flat.values<T>(), flat.size()};
}

class BooleanWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  Children write_values(const Column& values) override {
    const auto flags = span_of<std::int8_t>(values);
    const Buffer bitmap =
        make_bitmap_from(flags.size(), [flags](std::size_t row) { return flags[row] != 0; });
    data_.write_bits(bitmap.data<std::uint64_t>(), flags.size());
    tally().total += count_set_bits(bitmap.data<std::uint64_t>(), flags.size());
    return {};
  }

  OrcStreamWriter& data_ = add_stream(Stream::kData, Shape::kBits);
};

/// Dates too.
template <typename T>
class IntegerWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  Children write_values(const Column& column) override {
    const auto values = span_of<T>(column);
    std::vector<std::int64_t> numbers(values.begin(), values.end());
    ValueBounds bounds = bounds_of(values);
    if (type().kind() == TypeKind::kDate && bounds.min.as_integer() < kFirstGregorianDay) {
      for (std::int64_t& day : numbers) day = hybrid_from_proleptic(static_cast<std::int32_t>(day));
      bounds = bounds_of<std::int64_t>(numbers);
    }
    tally().bounds.include(bounds);
    for (std::size_t i = 0; has_bloom_filter() && i < numbers.size(); ++i)
      add_to_bloom_filter(orc_bloom_hash(numbers[i]));
    if constexpr (sizeof(T) == 1) {
      data_.write([&](ByteBuffer& out) { append_byte_runs(span_of<std::uint8_t>(column), out); });
    } else {
      data_.write_integers(numbers, /*is_signed=*/true);
    }
    return {};
  }

  OrcStreamWriter& data_ = add_stream(Stream::kData, Shape::kRuns);
};

template <typename T>
class FloatWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  Children write_values(const Column& column) override {
    const auto values = span_of<T>(column);
    data_.write_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    tally().bounds.include(bounds_of(values));
    tally().sum += std::reduce(values.begin(), values.end(), 0.0);
    for (std::size_t i = 0; has_bloom_filter() && i < values.size(); ++i)
      add_to_bloom_filter(orc_bloom_hash(std::bit_cast<std::int64_t, double>(values[i])));
    return {};
  }

  OrcStreamWriter& data_ = add_stream(Stream::kData, Shape::kBytes);
};

class DecimalWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  Children write_values(const Column& values) override {
    if (values.storage() == Storage::kInt64) {
      write_digits<std::uint64_t>(span_of<std::int64_t>(values));
    } else {
      write_digits<UInt128>(span_of<Int128>(values));
    }
    scales_.write_integers(std::vector<std::int64_t>(values.size(), type().scale()), /*is_signed=*/true);
    return {};
  }

  template <typename Unsigned, typename T>
  void write_digits(std::span<const T> values) {
    tally().bounds.include(bounds_of(values));
    data_.write([&](ByteBuffer& buffer) {
      char* out = buffer.room(values.size() * (sizeof(T) * 8 / 7 + 1));
      for (const T value : values) out = store_varint(zigzag<Unsigned>(value), out);
      buffer.end_at(out);
    });
  }

  /// The last eight bytes have no branch, since their number cannot be foreseen.
  template <typename Unsigned>
  static char* store_varint(Unsigned value, char* out) {
    for (; value >> 56 != 0; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    auto word = static_cast<std::uint64_t>(value);
    word = (word & 0x0FFF'FFFF) | (word >> 28) << 32;
    word = (word & 0x0000'3FFF'0000'3FFF) | (word & 0x0FFF'C000'0FFF'C000) << 2;
    word = (word & 0x007F'007F'007F'007F) | (word & 0x3F80'3F80'3F80'3F80) << 1;
    const auto last = static_cast<std::size_t>(std::bit_width(word | 1) - 1) / 8;
    word |= 0x8080'8080'8080'8080 & ((1ULL << 8 * last) - 1);
    std::memcpy(out, &word, sizeof word);
    return out + last + 1;
  }

  OrcStreamWriter& data_ = add_stream(Stream::kData, Shape::kBytes);
  OrcStreamWriter& scales_ = add_stream(Stream::kSecondary, Shape::kRuns);
};

/// The writer's zone is UTC.
class TimestampWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  Children write_values(const Column& values) override {
    if (values.storage() == Storage::kInt64) {
      write_times(span_of<std::int64_t>(values));
      return {};
    }
    std::vector<Int128> times(values.size());
    std::ranges::transform(span_of<Int128>(values), times.begin(), hybrid_from_proleptic_nanos);
    write_times<Int128>(times);
    return {};
  }

  template <typename T>
  void write_times(std::span<const T> times) {
    tally().bounds.include(bounds_of(times));
    std::vector<std::int64_t> all_seconds(times.size());
    std::vector<std::int64_t> all_nanos(times.size());
    for (std::size_t i = 0; i < times.size(); ++i) {
      const std::int64_t seconds = whole_seconds(times[i]);
      const std::int64_t nanos = static_cast<std::int64_t>(times[i]) - seconds * kNanosPerSecond;
      all_seconds[i] = seconds + orc_spec::is_rounded_up(seconds, nanos) - orc_spec::kEpochSeconds;
      all_nanos[i] = without_zeros(nanos);
    }
    seconds_.write_integers(all_seconds, /*is_signed=*/true);
    nanos_.write_integers(all_nanos, /*is_signed=*/false);
  }

  /// The lowest three bits count the trailing zeros that are left out, less one.
  static std::int64_t without_zeros(std::int64_t nanos) {
    if (nanos == 0) return 0;
    if (nanos % 1'000'000 == 0) return nanos / 1'000'000 * 8 + 5;
    return nanos % 1000 == 0 ? nanos / 1000 * 8 + 2 : nanos * 8;
  }

  OrcStreamWriter& seconds_ = add_stream(Stream::kData, Shape::kRuns);
  OrcStreamWriter& nanos_ = add_stream(Stream::kSecondary, Shape::kRuns);
};

/// Maps too.
class ListWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  Children write_values(const Column& values) override {
    std::vector<std::int64_t> lengths;
    std::vector<RowId> rows;
    for (const ListRange list : span_of<ListRange>(values)) {
      lengths.push_back(list.size);
      for (RowId i = 0; i < list.size; ++i) rows.push_back(list.offset + i);
    }
    lengths_.write_integers(lengths, /*is_signed=*/false);
    const Column elements = take(values.child(0), rows);
    return type().kind() == TypeKind::kMap ? elements.parts().children : Children{elements};
  }

  OrcStreamWriter& lengths_ = add_stream(Stream::kLength, Shape::kRuns);
};

class StructWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  Children write_values(const Column& values) override { return values.parts().children; }
};

}  // namespace

std::unique_ptr<OrcColumnWriter> make_orc_column_writer(const Type& type, OrcDeflater& deflater,
                                                        OrcBloomShape bloom) {
  const auto make = [&]<typename Writer>() { return std::make_unique<Writer>(type, deflater, bloom); };
  if (type.kind() == TypeKind::kBoolean) return make.operator()<BooleanWriter>();
  if (type.kind() == TypeKind::kDecimal) return make.operator()<DecimalWriter>();
  switch (type.storage()) {
    case Storage::kInt8: return make.operator()<IntegerWriter<std::int8_t>>();
    case Storage::kInt16: return make.operator()<IntegerWriter<std::int16_t>>();
    case Storage::kInt32: return make.operator()<IntegerWriter<std::int32_t>>();
    case Storage::kInt64: return make.operator()<IntegerWriter<std::int64_t>>();
    case Storage::kInt128: return make.operator()<TimestampWriter>();
    case Storage::kFloat: return make.operator()<FloatWriter<float>>();
    case Storage::kDouble: return make.operator()<FloatWriter<double>>();
    case Storage::kList: return make.operator()<ListWriter>();
    case Storage::kStruct: return make.operator()<StructWriter>();
    default: return make_orc_string_writer(type, deflater, bloom);
  }
}

}  // namespace jaldi
