#pragma once

#include "operators/formats/text/byte_source.h"
#include "runtime/io/file_system.h"

namespace jaldi {

/// The encoding of a text file. Inside jaldi all text is UTF-8.
class Charset {
 public:
  /// Takes Java's and iconv's names; "" is UTF-8. Throws kUnsupported for an unknown one.
  explicit Charset(std::string_view name = "");

  [[nodiscard]] bool is_utf8() const { return name_.empty(); }
  /// Whether the bytes CR and LF always end a line, and decoding can begin at any line.
  [[nodiscard]] bool has_plain_lines() const;

  /// As in Java, bytes that spell no character become U+FFFD.
  [[nodiscard]] std::unique_ptr<ByteSource> decode(std::unique_ptr<ByteSource> source) const;
  /// Each write must be of whole characters, and throws kData for one that the encoding lacks.
  [[nodiscard]] std::unique_ptr<OutputFile> encode(std::unique_ptr<OutputFile> file) const;

 private:
  std::string name_;
};

}  // namespace jaldi
