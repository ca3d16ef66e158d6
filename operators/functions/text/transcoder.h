#pragma once

#include <string>
#include <string_view>

namespace jaldi {

/// What iconv calls an encoding that Java names.
std::string iconv_name(std::string_view java_name);

/// Converts in one direction, between encodings as iconv names them. Not thread-safe.
class CharsetConverter {
 public:
  /// Throws kUnsupported for an unknown encoding.
  CharsetConverter(const std::string& from, const std::string& to);
  CharsetConverter(const CharsetConverter&) = delete;
  ~CharsetConverter();

  /// Converts from the front of `input` until it stops with EILSEQ for a bad character or EINVAL for half of
  /// one, or with 0.
  int convert(std::string_view& input, std::string& out);
  /// Begins another text.
  void restart();

 private:
  void* handle_;
};

/// Converts whole texts between UTF-8 and an encoding as Java names it. Not thread-safe.
class Transcoder {
 public:
  enum class BadInput { kReplace, kFail };

  /// Throws kUnsupported for an unknown encoding.
  explicit Transcoder(std::string_view charset);

  /// Both append to `out`. What does not convert becomes '?' or U+FFFD, or throws kData.
  void encode(std::string_view text, BadInput bad, std::string& out);
  void decode(std::string_view bytes, BadInput bad, std::string& out);

 private:
  std::string name_;
  bool keeps_ascii_;
  CharsetConverter encoder_;
  CharsetConverter decoder_;
};

}  // namespace jaldi
