#pragma once

#include <cstddef>

namespace jaldi {

/// Bytes that are read once, from first to last. The file that they come from must outlive it.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Returns fewer than `bytes` only at the end.
  virtual std::size_t read(char* out, std::size_t bytes) = 0;
};

}  // namespace jaldi
