#pragma once

#include "operators/formats/avro/avro_schema.h"
#include "runtime/columns/column.h"
#include "runtime/types/time_zone.h"

namespace jaldi {

/// What Hive did to the dates and timestamps of a file as it wrote them.
struct AvroClock {
  /// Days before October 1582 are the Julian calendar's.
  bool is_hybrid = false;
  /// Timestamps were moved from this zone to UTC.
  TimeZone zone;
};

/// Where a field of a table's record comes from, in a file that may have another schema.
struct AvroSource {
  /// `expected` is the table's own record type, or null if it has only columns. Names match in any letter
  /// case where none matches exactly.
  AvroSource(const std::string& name, const AvroType& written_record, const AvroType* expected_record);

  /// Its position in the written record, if it is there.
  std::optional<std::size_t> position;
  const AvroType* written = nullptr;
  const AvroType::Member* expected = nullptr;
};

/// Makes columns of values in a block of Avro's binary encoding, resolving their types as Avro does.
class AvroDecoder {
 public:
  /// Where each value starts; null for NULL.
  using Starts = std::span<const char* const>;

  /// Strings may point into the block, of which `size` bytes count.
  AvroDecoder(const Buffer& block, std::size_t size, const AvroClock& clock)
      : block_(block), end_(block.data<char>() + size), clock_(clock) {}

  /// A field that the file lacks has its default, or is NULL. Throws kType if a value cannot become the
  /// declared type, and kData for damage.
  [[nodiscard]] Column decode_field(Starts starts, const AvroSource& source, const Type& declared) const;

 private:
  [[nodiscard]] Column decode(Starts starts, const AvroType& written, const AvroType* expected,
                              const Type& declared) const;
  [[nodiscard]] Column decode_union(Starts starts, const AvroType& written, const AvroType* expected,
                                    const Type& declared) const;
  [[nodiscard]] Column decode_records(Starts starts, const AvroType& written, const AvroType* expected,
                                      const Type& declared) const;
  [[nodiscard]] Column decode_lists(Starts starts, const AvroType& written, const AvroType* expected,
                                    const Type& declared) const;
  [[nodiscard]] Column decode_primitives(Starts starts, const AvroType& written, const Type& declared) const;
  [[nodiscard]] Column decode_symbols(Starts starts, const AvroType& written, const AvroType* expected) const;
  [[nodiscard]] Column decode_decimals(Starts starts, const AvroType& written) const;
  [[nodiscard]] Column decode_timestamps(Starts starts, const AvroType& written) const;
  template <typename T, typename Read>
  FlatParts read_each(Starts starts, Read read) const;

  const Buffer& block_;
  const char* end_;
  const AvroClock& clock_;
};

}  // namespace jaldi
