#pragma once

#include "operators/formats/parquet/value_layout.h"
#include "operators/formats/positions.h"

namespace jaldi {

/// Goes forward through PLAIN values of any type but BOOLEAN. Throws Damage.
class PlainDecoder {
 public:
  PlainDecoder() = default;
  explicit PlainDecoder(Buffer page) : page_(std::move(page)) {}
  /// Over byte arrays that have been made StringRefs into `text` already.
  PlainDecoder(Buffer strings, Buffer text) : page_(std::move(strings)), text_(std::move(text)) {}

  /// `positions` come after all that were read before. The column shares the page where it can.
  Column read(const ValueLayout& layout, const Positions& positions);

  /// For a dictionary of that many values, which can then be read in any order, and again.
  void index(const ValueLayout& layout, std::size_t count);
  /// `places` are below that count.
  [[nodiscard]] Column read_any(const ValueLayout& layout, RowIds places) const;

 private:
  [[nodiscard]] Buffer read_fixed(std::size_t width, const Positions& positions) const;
  Buffer read_strings(const Positions& positions);

  Buffer page_;
  Buffer text_;
  /// The string after the last that was read.
  std::uint32_t next_position_ = 0;
  std::size_t next_offset_ = 0;
};

}  // namespace jaldi
