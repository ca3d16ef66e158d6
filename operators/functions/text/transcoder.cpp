#include "operators/functions/text/transcoder.h"

#include <iconv.h>

#include <array>
#include <cerrno>

#include "operators/functions/text/unicode.h"
#include "runtime/error.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {

std::string iconv_name(std::string_view java_name) {
  std::string name = to_upper(trim(java_name));
  constexpr std::pair<std::string_view, std::string_view> kPrefixes[]{
      {"ISO8859_", "ISO-8859-"}, {"ISO_8859_", "ISO-8859-"}, {"8859_", "ISO-8859-"}, {"MS9", "CP9"},
      {"WINDOWS-31J", "CP932"},  {"EUC_", "EUC-"},           {"KOI8_", "KOI8-"},     {"UTF_", "UTF-"},
      {"UTF8", "UTF-8"},         {"UTF16", "UTF-16"},        {"UTF32", "UTF-32"},    {"UNICODE", "UTF-16"}};
  for (const auto& [java, iconv] : kPrefixes) {
    if (name.starts_with(java)) return name.replace(0, java.size(), iconv);
  }
  return name;
}

CharsetConverter::CharsetConverter(const std::string& from, const std::string& to)
    : handle_(iconv_open(to.c_str(), from.c_str())) {
  if (reinterpret_cast<std::intptr_t>(handle_) != -1) return;
  throw Error(ErrorCode::kUnsupported,
              "the text encoding '" + (from == "UTF-8" ? to : from) + "' is not supported");
}

CharsetConverter::~CharsetConverter() { iconv_close(handle_); }

void CharsetConverter::restart() { iconv(handle_, nullptr, nullptr, nullptr, nullptr); }

int CharsetConverter::convert(std::string_view& input, std::string& out) {
  int stop = input.empty() ? 0 : E2BIG;
  while (stop == E2BIG) {
    std::array<char, 16 << 10> room;
    char* from = const_cast<char*>(input.data());
    std::size_t unread = input.size();
    char* to = room.data();
    std::size_t free = room.size();
    stop = iconv(handle_, &from, &unread, &to, &free) == SIZE_MAX ? errno : 0;
    input = {from, unread};
    out.append(room.data(), to - room.data());
  }
  return stop;
}

Transcoder::Transcoder(std::string_view charset)
    : name_(iconv_name(charset.empty() ? "''" : charset)),
      keeps_ascii_(name_ == "UTF-8" || name_.starts_with("ISO-8859")),
      encoder_("UTF-8", name_),
      decoder_(name_, "UTF-8") {}

void Transcoder::encode(std::string_view text, BadInput bad, std::string& out) {
  if (keeps_ascii_ && is_ascii(text)) return void(out += text);
  for (encoder_.restart(); encoder_.convert(text, out) != 0;) {
    if (bad == BadInput::kFail) throw Error(ErrorCode::kData, name_ + " cannot hold a character of the text");
    take_code_point(text);
    std::string_view mark = "?";
    encoder_.convert(mark, out);
  }
}

void Transcoder::decode(std::string_view bytes, BadInput bad, std::string& out) {
  if (keeps_ascii_ && is_ascii(bytes)) return void(out += bytes);
  for (decoder_.restart(); decoder_.convert(bytes, out) != 0;) {
    if (bad == BadInput::kFail) throw Error(ErrorCode::kData, "the bytes are no text in " + name_);
    name_ == "UTF-8" ? void(take_code_point(bytes)) : bytes.remove_prefix(1);
    append_code_point(kReplacementCharacter, out);
  }
}

}  // namespace jaldi
