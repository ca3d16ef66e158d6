#include "operators/formats/text/split_text_file.h"

#include "operators/formats/properties.h"

namespace jaldi {

SplitTextFile::SplitTextFile(TextInput input, const FormatProperties& properties)
    : input_(std::move(input)), body_(input_.whole()), split_bytes_(split_bytes_property(properties)) {
  if (!input_.is_seekable()) keep_in_one_split();
}

std::size_t SplitTextFile::split_count() const { return (body_.size() + split_bytes_ - 1) / split_bytes_; }

std::uint64_t SplitTextFile::estimated_rows(std::size_t split) const {
  const std::lock_guard lock(sample_mutex_);
  if (!lines_per_byte_) lines_per_byte_ = input_.estimate_lines_per_byte(body_);
  return static_cast<std::uint64_t>(*lines_per_byte_ * static_cast<double>(edge(split + 1) - edge(split)) +
                                    0.5);
}

ByteRange SplitTextFile::range_of(std::size_t split) const {
  const std::uint64_t limit = edge(split + 1);
  const std::uint64_t first = split == 0 ? body_.begin : row_start_from(edge(split), limit);
  return {first, first == limit || limit == body_.end ? limit : row_start_from(limit, body_.end)};
}

std::uint64_t SplitTextFile::edge(std::size_t split) const {
  return std::min(body_.begin + split * split_bytes_, body_.end);
}

}  // namespace jaldi
