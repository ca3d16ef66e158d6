#pragma once

#include "operators/formats/orc/orc_stream.h"
#include "operators/formats/orc/run_kernels.h"

namespace jaldi {

/// A stream of run-length encoded bytes or integers.
class RunStream : public OrcStream {
 public:
  RunStream(OrcInflater& inflater, ByteExtent extent, RunFormat format = {})
      : OrcStream(inflater, extent), format_(format) {}

  [[nodiscard]] std::size_t position_size() const override { return OrcStream::position_size() + 1; }
  void seek(StreamPosition position) override;

  /// The next values, each of the format's width.
  Buffer read(std::size_t count);

 private:
  RunFormat format_;
  /// What is left of the last run.
  Buffer unread_;
  /// The values that a seek has passed over.
  std::uint64_t passed_values_ = 0;
};

/// A stream of bits, in run-length encoded bytes.
class BitStream final : public RunStream {
 public:
  using RunStream::RunStream;

  [[nodiscard]] std::size_t position_size() const override { return RunStream::position_size() + 1; }
  void seek(StreamPosition position) override;

  Buffer read_bitmap(std::size_t count);

 private:
  std::uint8_t last_byte_ = 0;
  /// How many of that byte's bits are read, and those that a seek has passed over in the next.
  std::size_t used_bits_ = 8;
};

}  // namespace jaldi
