#pragma once

#include <memory>

#include "operators/formats/parquet/written_schema.h"
#include "operators/formats/value_bounds.h"
#include "runtime/columns/column.h"

namespace jaldi {

/// Encodes the values of one column chunk, a page at a time: as codes into a dictionary for as long as that
/// pays, and from then on as they are.
class ValueEncoder {
 public:
  struct Page {
    PageEncoding encoding;
    ValueBounds bounds;
  };

  virtual ~ValueEncoder() = default;
  /// `values` is flat, not narrow, and has no NULLs.
  virtual void add(const Column& values) = 0;
  [[nodiscard]] virtual bool is_page_full(std::size_t page_bytes) const = 0;
  /// Appends the values that were added since the last page.
  virtual Page finish_page(ByteBuffer& out) = 0;

  [[nodiscard]] virtual std::size_t dictionary_entries() const = 0;
  /// In PLAIN encoding.
  [[nodiscard]] virtual std::string_view dictionary() const = 0;
  [[nodiscard]] virtual std::size_t allocated_bytes() const = 0;
};

/// `leaf` outlives it. With `dictionary_bytes` of 0 it uses no dictionary.
std::unique_ptr<ValueEncoder> make_value_encoder(const WrittenLeaf& leaf, std::size_t dictionary_bytes);

/// A value as statistics and Bloom filters take it: PLAIN, but a string without its length.
/// `width` is that of a number.
std::string plain_bytes_of(const Value& value, PhysicalType physical, std::size_t width);

}  // namespace jaldi
