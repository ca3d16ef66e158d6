#include "operators/formats/text/charset.h"

#include <iconv.h>

#include <cerrno>

#include "runtime/error.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

class Converter {
 public:
  Converter(const std::string& from, const std::string& to) : handle_(iconv_open(to.c_str(), from.c_str())) {
    if (reinterpret_cast<std::intptr_t>(handle_) != -1) return;
    throw Error(ErrorCode::kUnsupported,
                "the text encoding '" + (from == "UTF-8" ? to : from) + "' is not supported");
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  /// Converts from the front of `input` until it stops with EILSEQ for a bad character or EINVAL for half of
  /// one, or with 0.
  int convert(std::string_view& input, std::string& out) {
    int stop = E2BIG;
    while (stop == E2BIG) {
      std::array<char, 16 << 10> room;
      char* from = const_cast<char*>(input.data());
      std::size_t unread = input.size();
      char* to = room.data();
      std::size_t free = room.size();
      stop = iconv(handle_, &from, &unread, &to, &free) == SIZE_MAX ? errno : 0;
      input = {from, unread};
      out.append(room.data(), to);
    }
    return stop;
  }

 private:
  iconv_t handle_;
};

class DecodedSource final : public ByteSource {
 public:
  DecodedSource(std::unique_ptr<ByteSource> source, const std::string& charset)
      : source_(std::move(source)),
        converter_(charset, "UTF-8"),
        unit_(charset.starts_with("UTF-16")   ? 2
              : charset.starts_with("UTF-32") ? 4
                                              : 1) {}

  std::size_t read(char* out, std::size_t bytes) override {
    while (decoded_.size() < bytes && !at_end_) decode_more();
    const std::size_t count = decoded_.copy(out, bytes);
    decoded_.erase(0, count);
    return count;
  }

 private:
  void decode_more() {
    constexpr std::size_t kStep = 64 << 10;
    const std::size_t kept = undecoded_.size();
    undecoded_.resize(kept + kStep);
    const std::size_t added = source_->read(undecoded_.data() + kept, kStep);
    at_end_ = added < kStep;
    std::string_view rest(undecoded_.data(), kept + added);
    for (int stop = 0; (stop = converter_.convert(rest, decoded_)) != 0 && (stop != EINVAL || at_end_);) {
      decoded_ += "\uFFFD";
      rest.remove_prefix(std::min(unit_, rest.size()));
    }
    undecoded_ = std::string(rest);
  }

  std::unique_ptr<ByteSource> source_;
  Converter converter_;
  std::size_t unit_;
  std::string undecoded_;
  std::string decoded_;
  bool at_end_ = false;
};

class EncodedFile final : public OutputFile {
 public:
  EncodedFile(std::unique_ptr<OutputFile> file, const std::string& charset)
      : file_(std::move(file)), charset_(charset), converter_("UTF-8", charset) {}

  void write(std::string_view text) override {
    std::string encoded;
    if (converter_.convert(text, encoded) != 0) {
      throw Error(ErrorCode::kData, "the table's encoding " + charset_ + " cannot hold the character '" +
                                        std::string(first_characters(text, 1)) + "'");
    }
    file_->write(encoded);
  }
  void close() override { file_->close(); }

 private:
  std::unique_ptr<OutputFile> file_;
  std::string charset_;
  Converter converter_;
};

std::string iconv_name(std::string_view java_name) {
  std::string name = to_upper(trim(java_name));
  if (name == "UTF-8" || name == "UTF8" || name == "US-ASCII" || name == "ASCII") return "";
  constexpr std::pair<std::string_view, std::string_view> kPrefixes[]{
      {"ISO8859_", "ISO-8859-"}, {"ISO_8859_", "ISO-8859-"}, {"8859_", "ISO-8859-"}, {"MS9", "CP9"},
      {"WINDOWS-31J", "CP932"},  {"EUC_", "EUC-"},           {"KOI8_", "KOI8-"},     {"UTF_", "UTF-"},
      {"UTF16", "UTF-16"},       {"UTF32", "UTF-32"},        {"UNICODE", "UTF-16"}};
  for (const auto& [java, iconv] : kPrefixes) {
    if (name.starts_with(java)) return name.replace(0, java.size(), iconv);
  }
  return name;
}

}  // namespace

Charset::Charset(std::string_view name) : name_(iconv_name(name)) {
  if (!is_utf8()) Converter(name_, "UTF-8");
}

bool Charset::has_plain_lines() const {
  if (is_utf8()) return true;
  std::string_view line_break = "\n";
  std::string encoded;
  Converter("UTF-8", name_).convert(line_break, encoded);
  return encoded == "\n" && name_.find("2022") == std::string::npos;  // ISO 2022 shifts between alphabets.
}

std::unique_ptr<ByteSource> Charset::decode(std::unique_ptr<ByteSource> source) const {
  if (is_utf8()) return source;
  return std::make_unique<DecodedSource>(std::move(source), name_);
}

std::unique_ptr<OutputFile> Charset::encode(std::unique_ptr<OutputFile> file) const {
  if (is_utf8()) return file;
  return std::make_unique<EncodedFile>(std::move(file), name_);
}

}  // namespace jaldi
