#pragma once

#include <cstdint>
#include <span>

#include "operators/formats/byte_buffer.h"

// Values are int8, int16 or uint32, and fit in `width` bits, which is from 1 to 32.

namespace jaldi {

/// Lowest bit first, with no header.
template <typename T>
void append_packed(std::span<const T> values, unsigned width, ByteBuffer& out);

void append_repeated_run(std::uint32_t value, std::size_t count, unsigned width, ByteBuffer& out);

/// Parquet's mix of repeated and bit-packed runs.
template <typename T>
void append_hybrid(std::span<const T> values, unsigned width, ByteBuffer& out);

}  // namespace jaldi
