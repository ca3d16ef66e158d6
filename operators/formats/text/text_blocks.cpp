#include "operators/formats/text/text_blocks.h"

#include <utility>

#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxRecordBytes = 1 << 30;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

TextBlocks::TextBlocks(const TextInput& input, ByteRange range, std::size_t block_bytes)
    : input_(input),
      range_(range),
      source_(input.read(range)),
      block_bytes_(input.is_seekable()
                       ? std::min<std::uint64_t>(block_bytes, range.size() + kByteOrderMark.size())
                       : block_bytes) {}

bool TextBlocks::advance(std::size_t used) {
  if (at_end_) return false;
  const std::size_t left = filled_ - used;
  if (left > kMaxRecordBytes) {
    throw Error(ErrorCode::kLimit, "'" + input_.file().path() + "' has a row of more than 1 GiB");
  }
  const std::size_t capacity = std::max(block_bytes_, 2 * left);
  const bool starts_file = !buffer_ && range_.begin == 0;
  const bool reusable = buffer_ && buffer_.size() >= capacity && buffer_.is_unique();
  const Buffer previous = std::exchange(buffer_, reusable ? buffer_ : Buffer::allocate(capacity));
  char* text = buffer_.data<char>();
  if (left > 0) std::memmove(text, previous.data<char>() + used, left);
  filled_ = left + source_->read(text + left, capacity - left);
  offset_ += used;
  at_end_ = filled_ < capacity;
  if (starts_file && this->text().starts_with(kByteOrderMark)) {
    offset_ = kByteOrderMark.size();
    filled_ -= offset_;
    std::memmove(text, text + offset_, filled_);
  }
  text[filled_] = '\0';
  return true;
}

void TextBlocks::terminate_with(std::string_view terminator) {
  if (!at_end_ || filled_ == 0 || text().ends_with(terminator)) return;
  if (buffer_.size() < filled_ + terminator.size()) buffer_.grow(filled_ + terminator.size(), filled_);
  filled_ += terminator.copy(buffer_.data<char>() + filled_, terminator.size());
  buffer_.data<char>()[filled_] = '\0';
}

Error TextBlocks::error_at(const char* place, const std::string& cause, std::string hint) const {
  return input_.error_at(range_, offset_ + (place - text().data()), cause, std::move(hint));
}

std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t kCharacters = 60;
  const std::string_view shown =
      first_characters(text.substr(0, std::min(4 * kCharacters, text.find_first_of("\r\n"))), kCharacters);
  std::string excerpt(shown);
  for (char& byte : excerpt) {
    if (static_cast<unsigned char>(byte) < ' ' && byte != '\t') byte = '?';
  }
  return "'" + excerpt + (shown.size() < text.size() ? "...'" : "'");
}

}  // namespace jaldi
