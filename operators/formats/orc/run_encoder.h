#pragma once

#include <span>

#include "operators/formats/byte_buffer.h"

// Each call writes whole runs.

namespace jaldi {

/// In version 2 of ORC's integer runs. Unless `is_signed`, no value is negative.
void append_integer_runs(std::span<const std::int64_t> values, bool is_signed, ByteBuffer& out);

void append_byte_runs(std::span<const std::uint8_t> values, ByteBuffer& out);

}  // namespace jaldi
