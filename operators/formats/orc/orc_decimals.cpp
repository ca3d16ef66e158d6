#include <algorithm>

#include "operators/formats/orc/orc_column.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

using orc_spec::Stream;

/// Varints, each with a scale of its own, which is not always that of the type.
class Decimals final : public OrcColumn {
 public:
  explicit Decimals(const OrcColumnSource& source) : OrcColumn(source) {}

 private:
  Column read_values(std::size_t count, const Positions& wanted) override {
    const Buffer all_scales = scales_.read(count);
    const Buffer narrow = Buffer::of<std::int64_t>(count + 16);
    Buffer wide;
    read_digits(count, narrow.data<std::int64_t>(), wide);
    if (wanted.count == 0) return {};
    if (!wide) {
      Buffer values = pick(narrow, sizeof(std::int64_t), wanted);
      const auto* scales = all_scales.data<std::int32_t>();
      if (!have_own_scale({scales, count})) values = rescale_narrow(values, scales, wanted);
      if (values) return Column::flat(type(), wanted.count, {.values = std::move(values), .narrow = true});
    }
    const Buffer values = Buffer::of<Int128>(wanted.count);
    for (std::size_t i = 0; i < wanted.count; ++i) {
      const std::uint32_t row = wanted[i];
      values.data<Int128>()[i] = rescale(wide ? wide.data<Int128>()[row] : narrow.data<std::int64_t>()[row],
                                         all_scales.data<std::int32_t>()[row]);
    }
    return narrowest_column(type(), wanted.count, {.values = values});
  }

  /// Fills `wide` instead of `narrow` if any is too large for that.
  void read_digits(std::size_t count, std::int64_t* narrow, Buffer& wide) {
    for (std::size_t done = 0;
         (done += decode_short_varints(data_.cursor(), count - done, narrow + done)) < count;) {
      // Long ones are likely to follow a long one.
      constexpr Int128 kLeastLong = Int128{1} << 55;
      Int128 value = 0;
      do {
        value = read_varint();
        if (value != static_cast<std::int64_t>(value)) {
          wide = Buffer::of<Int128>(count);
          Int128* out = std::copy_n(narrow, done, wide.data<Int128>());
          *out = value;
          std::generate_n(out + 1, count - done - 1, [&] { return read_varint(); });
          return;
        }
        narrow[done++] = static_cast<std::int64_t>(value);
      } while (done < count && (value >= kLeastLong || value < -kLeastLong));
    }
  }

  Int128 read_varint() {
    UInt128 value = 0;
    for (int shift = 0; shift < 128; shift += 7) {
      const std::uint8_t byte = data_.read_byte();
      if (shift > 120 && byte >> (128 - shift) != 0) break;
      value |= UInt128{byte & 0x7FU} << shift;
      if (byte < 0x80) return static_cast<Int128>(unzigzag(value));
    }
    throw_damaged("a decimal has too many digits");
  }

  [[nodiscard]] bool have_own_scale(std::span<const std::int32_t> scales) const {
    return scales[0] == type().scale() &&
           std::memcmp(&scales[0], scales.data() + 1, scales.size_bytes() - sizeof scales[0]) == 0;
  }

  /// Hive leaves out trailing zeros. Returns nothing if it takes more than putting them back within 64 bits.
  [[nodiscard]] Buffer rescale_narrow(const Buffer& digits, const std::int32_t* scales,
                                      Positions wanted) const {
    Buffer values = Buffer::of<std::int64_t>(wanted.count);
    const auto* in = digits.data<std::int64_t>();
    auto* out = values.data<std::int64_t>();
    const std::int32_t own = type().scale();
    for (std::size_t i = 0; i < wanted.count; ++i) {
      const auto zeros = static_cast<std::uint32_t>(own - scales[wanted[i]]);
      if (zeros > Type::kMaxInt64Precision ||
          __builtin_mul_overflow(in[i], static_cast<std::int64_t>(kPowersOfTen[zeros]), &out[i]))
        return {};
    }
    return values;
  }

  [[nodiscard]] Int128 rescale(Int128 value, std::int64_t scale) const {
    const std::int64_t zeros = type().scale() - scale;
    if (std::abs(zeros) > Type::kMaxPrecision) throw_damaged("a decimal's scale is out of range");
    if (zeros < 0) value /= kPowersOfTen[-zeros];
    const Int128 limit =
        kPowersOfTen[type().storage() == Storage::kInt64 ? Type::kMaxInt64Precision : Type::kMaxPrecision];
    if ((zeros > 0 && __builtin_mul_overflow(value, kPowersOfTen[zeros], &value)) || value >= limit ||
        value <= -limit)
      throw_damaged("a decimal has too many digits");
    return value;
  }

  OrcStream& data_ = add_stream<OrcStream>(Stream::kData);
  RunStream& scales_ = add_stream<RunStream>(Stream::kSecondary, integers<std::int32_t>());
};

}  // namespace

std::unique_ptr<OrcColumn> make_orc_decimals(const OrcColumnSource& source) {
  return std::make_unique<Decimals>(source);
}

}  // namespace jaldi
