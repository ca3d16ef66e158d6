#include "operators/formats/parquet/value_encoder.h"

#include <bit>
#include <utility>

#include "operators/expression/calendar.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/parquet/hybrid_encoder.h"
#include "operators/formats/value_dictionary.h"

namespace jaldi {
namespace {

/// A dictionary is given up within the first page if this many values were nearly all new.
constexpr std::size_t kValuesToJudgeBy = 4096;
constexpr std::size_t kLongestShortRun = 4;
/// After the first page, it is given up if more than one value in so many is still new.
constexpr std::size_t kValuesForEachNewEntry = 8;

template <typename T>
char* store(const T& value, char* out) {
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

/// These may write up to 16 bytes.
char* store_big_endian(std::int64_t value, std::size_t width, char* out) {
  store(__builtin_bswap64(static_cast<std::uint64_t>(value) << (64 - 8 * width)), out);
  return out + width;
}

char* store_big_endian(Int128 value, std::size_t width, char* out) {
  const UInt128 leading = static_cast<UInt128>(value) << (128 - 8 * width);
  store(__builtin_bswap64(leading), store(__builtin_bswap64(leading >> 64), out));
  return out + width;
}

/// Hive reads old INT96 days as Julian ones, whatever the footer says.
char* store_int96(Int128 nanos, char* out) {
  const DayAndTime time = split_timestamp(hybrid_from_proleptic_nanos(nanos));
  return store<std::int32_t>(time.days + kJulianDayOf1970, store<std::int64_t>(time.nanos, out));
}

char* store_string(const StringRef& text, char* out) {
  // An inline string is its length and then its bytes, just as PLAIN has it.
  store(text, out);
  if (!text.is_inline()) std::memcpy(out + sizeof(std::uint32_t), text.data(), text.size());
  return out + sizeof(std::uint32_t) + text.size();
}

template <typename T>
void append_plain(std::span<const T> values, const WrittenLeaf& leaf, ByteBuffer& buffer) {
  const std::size_t width = leaf.width;
  const auto append_each = [&](std::size_t bytes, auto store_one) {
    char* out = buffer.room(bytes);
    for (const T& value : values) out = store_one(value, out);
    buffer.end_at(out);
  };
  if constexpr (std::is_same_v<T, StringRef>) {
    std::size_t bytes = values.size() * sizeof(std::uint32_t);
    for (const StringRef& text : values) bytes += text.size();
    return append_each(bytes, [](const StringRef& text, char* out) { return store_string(text, out); });
  } else if constexpr (std::is_same_v<T, std::int64_t> || std::is_same_v<T, Int128>) {
    if (leaf.physical == PhysicalType::kInt96)
      return append_each(values.size() * width, [](T nanos, char* out) { return store_int96(nanos, out); });
    if (leaf.physical == PhysicalType::kFixedByteArray) {
      return append_each(values.size() * width,
                         [=](T value, char* out) { return store_big_endian(value, width, out); });
    }
  } else if constexpr (sizeof(T) < sizeof(std::int32_t)) {
    if (leaf.physical == PhysicalType::kInt32)
      return append_each(values.size() * width,
                         [](T value, char* out) { return store<std::int32_t>(value, out); });
  }
  buffer.append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

template <typename T>
class TypedEncoder final : public ValueEncoder {
 public:
  TypedEncoder(const WrittenLeaf& leaf, std::size_t dictionary_bytes)
      : leaf_(leaf),
        dictionary_limit_(dictionary_bytes),
        uses_codes_(dictionary_bytes > 0 && leaf.physical != PhysicalType::kBoolean) {}

  void add(const Column& column) override {
    const std::span values(column.values<T>(), column.size());
    if (!uses_codes_) return add_plain(values);
    const std::size_t known = dictionary_.entries().size();
    auto* codes = reinterpret_cast<std::uint32_t*>(page_.room(values.size() * sizeof(std::uint32_t)));
    dictionary_.encode(values, codes);
    page_.end_at(reinterpret_cast<char*>(codes + values.size()));
    append_plain(dictionary_.entries().subspan(known), leaf_, plain_dictionary_);
    if (is_first_page_ && are_values_new()) discard_dictionary();
  }

  [[nodiscard]] bool is_page_full(std::size_t page_bytes) const override {
    return page_.size() >= page_bytes ||
           (uses_codes_ && may_stop_codes() && plain_dictionary_.size() > dictionary_limit_);
  }

  Page finish_page(ByteBuffer& out) override {
    if (uses_codes_ && is_first_page_ && !do_codes_pay()) discard_dictionary();
    const bool has_codes = uses_codes_;
    if (has_codes) {
      append_codes(out);
    } else if (leaf_.physical == PhysicalType::kBoolean) {
      append_packed(std::span(reinterpret_cast<const std::int8_t*>(page_.data()), page_.size()), 1, out);
    } else {
      out.append(page_.view());
    }
    page_.clear();
    is_first_page_ = false;
    bounds_.is_unordered |= leaf_.physical == PhysicalType::kInt96;
    return {has_codes ? PageEncoding::kRleDictionary : PageEncoding::kPlain, std::exchange(bounds_, {})};
  }

  [[nodiscard]] std::size_t dictionary_entries() const override { return written_entries_; }
  [[nodiscard]] std::string_view dictionary() const override { return plain_dictionary_.view(); }
  [[nodiscard]] std::size_t allocated_bytes() const override {
    return page_.allocated_bytes() + plain_dictionary_.allocated_bytes() + dictionary_.allocated_bytes();
  }

 private:
  void add_plain(std::span<const T> values) {
    append_plain(values, leaf_, page_);
    bounds_.include(bounds_of(values));
  }

  [[nodiscard]] std::span<const std::uint32_t> page_codes() const {
    return {reinterpret_cast<const std::uint32_t*>(page_.data()), page_.size() / sizeof(std::uint32_t)};
  }
  [[nodiscard]] unsigned code_width() const { return std::bit_width((dictionary_.entries().size() - 1) | 1); }

  /// Hive's vectorised reader of lists takes all of a batch's pages to be encoded as the last one is.
  [[nodiscard]] bool may_stop_codes() const { return is_first_page_ || leaf_.max_repetition == 0; }

  /// Values that recur only in short runs, as a join or an explode leaves them, are better left to the codec.
  [[nodiscard]] bool are_values_new() const {
    const std::span<const std::uint32_t> codes = page_codes();
    const std::size_t entries = dictionary_.entries().size();
    if (codes.size() < kValuesToJudgeBy || entries * kLongestShortRun < codes.size()) return false;
    std::size_t runs = 1;
    for (std::size_t i = 1; i < codes.size(); ++i) runs += codes[i] != codes[i - 1];
    return entries > runs - runs / 16;
  }

  [[nodiscard]] bool do_codes_pay() const {
    const std::size_t entries = dictionary_.entries().size();
    if (entries == 0) return false;
    const std::size_t values = page_codes().size();
    return plain_dictionary_.size() + values * code_width() / 8 < plain_dictionary_.size() / entries * values;
  }

  /// Turns the first page's codes back into values.
  void discard_dictionary() {
    std::vector<T> values;
    values.reserve(page_codes().size());
    for (const std::uint32_t code : page_codes()) values.push_back(dictionary_.entries()[code]);
    page_.clear();
    add_plain(values);
    plain_dictionary_ = {};
    stop_codes();
  }

  void stop_codes() {
    uses_codes_ = false;
    dictionary_ = {};
  }

  void append_codes(ByteBuffer& out) {
    const std::span<const T> entries = dictionary_.entries();
    const std::span<const std::uint32_t> codes = page_codes();
    out.append_byte(code_width());
    append_hybrid(codes, code_width(), out);
    std::vector<std::uint8_t> is_used(entries.size());
    std::uint8_t* marks = is_used.data();
    for (const std::uint32_t code : codes) marks[code] = 1;
    std::vector<T> used;
    for (std::size_t code = 0; code < entries.size(); ++code) {
      if (marks[code] != 0) used.push_back(entries[code]);
    }
    bounds_ = bounds_of<T>(used);

    const std::size_t added = entries.size() - std::exchange(written_entries_, entries.size());
    const bool keeps_growing = !is_first_page_ && added * kValuesForEachNewEntry > codes.size();
    if (leaf_.max_repetition == 0 && (keeps_growing || plain_dictionary_.size() > dictionary_limit_))
      stop_codes();
  }

  const WrittenLeaf& leaf_;
  std::size_t dictionary_limit_;
  bool uses_codes_;
  bool is_first_page_ = true;
  ValueDictionary<T> dictionary_;
  ByteBuffer plain_dictionary_;
  std::size_t written_entries_ = 0;
  /// Codes, or PLAIN values; a BOOLEAN takes a byte here.
  ByteBuffer page_;
  ValueBounds bounds_;
};

}  // namespace

std::unique_ptr<ValueEncoder> make_value_encoder(const WrittenLeaf& leaf, std::size_t dictionary_bytes) {
  return visit_primitive(leaf.type.storage(), [&]<typename T>() -> std::unique_ptr<ValueEncoder> {
    return std::make_unique<TypedEncoder<T>>(leaf, dictionary_bytes);
  });
}

std::string plain_bytes_of(const Value& value, PhysicalType physical, std::size_t width) {
  if (physical == PhysicalType::kByteArray) return value.as_string();
  std::array<char, sizeof(Int128)> bytes{};
  switch (physical) {
    case PhysicalType::kFloat: store(value.as<float>(), bytes.data()); break;
    case PhysicalType::kDouble: store(value.as<double>(), bytes.data()); break;
    case PhysicalType::kFixedByteArray: store_big_endian(value.as_integer(), width, bytes.data()); break;
    default: store(value.as_integer(), bytes.data());
  }
  return {bytes.data(), physical == PhysicalType::kBoolean ? 1 : width};
}

}  // namespace jaldi
