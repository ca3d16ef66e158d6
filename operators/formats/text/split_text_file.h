#pragma once

#include <mutex>

#include "operators/formats/format.h"
#include "operators/formats/text/text_input.h"

namespace jaldi {

/// A text file whose splits each hold the rows that start in a range of its bytes.
class SplitTextFile : public FormatFile {
 public:
  [[nodiscard]] std::size_t split_count() const final;
  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const final;

 protected:
  /// A file that is not seekable is one split.
  SplitTextFile(TextInput input, const FormatProperties& properties);

  [[nodiscard]] const TextInput& input() const { return input_; }
  /// The bytes that splits are cut from: at first, all.
  [[nodiscard]] ByteRange body() const { return body_; }
  void set_body(ByteRange body) { body_ = body; }
  void keep_in_one_split() { split_bytes_ = input_.file().size() + 1; }
  /// The split's rows, whole.
  [[nodiscard]] ByteRange range_of(std::size_t split) const;

 private:
  /// Where the first row at or after `offset` starts, or `limit` if that is less. `offset` is inside body().
  [[nodiscard]] virtual std::uint64_t row_start_from(std::uint64_t offset, std::uint64_t limit) const = 0;
  [[nodiscard]] std::uint64_t edge(std::size_t split) const;

  TextInput input_;
  ByteRange body_;
  std::uint64_t split_bytes_;
  mutable std::mutex sample_mutex_;
  mutable std::optional<double> lines_per_byte_;
};

}  // namespace jaldi
