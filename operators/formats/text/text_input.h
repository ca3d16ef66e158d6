#pragma once

#include "operators/formats/text/charset.h"
#include "runtime/error.h"

namespace jaldi {

/// Bytes of a file, as it stores them.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
};

/// A text file, which reads as UTF-8 however it is compressed and encoded. Thread-safe.
class TextInput {
 public:
  /// Throws kData or kUnsupported if the file's first and last bytes prove it to be of another format.
  TextInput(std::unique_ptr<InputFile> file, Charset charset);

  [[nodiscard]] const InputFile& file() const { return *file_; }
  [[nodiscard]] ByteRange whole() const { return {0, file_->size()}; }
  /// Whether lines can be found in the stored bytes, and read apart. If not, the only range is whole().
  [[nodiscard]] bool is_seekable() const { return is_seekable_; }
  /// Whether the stored bytes are the text.
  [[nodiscard]] bool is_verbatim() const { return is_seekable_ && charset_.is_utf8(); }

  [[nodiscard]] std::unique_ptr<ByteSource> read(ByteRange range) const;
  /// From a sample, and per stored byte.
  [[nodiscard]] double estimate_lines_per_byte(ByteRange range) const;
  /// A kData error that names the file and the line which is `offset` bytes into read(range).
  [[nodiscard]] Error error_at(ByteRange range, std::uint64_t offset, const std::string& cause,
                               std::string hint) const;

 private:
  std::unique_ptr<InputFile> file_;
  Charset charset_;
  bool is_compressed_;
  bool is_seekable_;
};

/// The encoding that the file's byte order mark names, or else `fallback`.
Charset charset_by_mark(const InputFile& file, std::string_view fallback);

}  // namespace jaldi
