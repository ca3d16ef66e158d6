#include "operators/formats/text/charset.h"

#include <cerrno>

#include "operators/functions/text/transcoder.h"
#include "runtime/error.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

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
  CharsetConverter converter_;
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
  CharsetConverter converter_;
};

/// Empty for what needs no converting.
std::string name_unless_utf8(std::string_view java_name) {
  const std::string name = iconv_name(java_name);
  return name == "UTF-8" || name == "US-ASCII" || name == "ASCII" ? "" : name;
}

}  // namespace

Charset::Charset(std::string_view name) : name_(name_unless_utf8(name)) {
  if (!is_utf8()) CharsetConverter(name_, "UTF-8");
}

bool Charset::has_plain_lines() const {
  if (is_utf8()) return true;
  std::string_view line_break = "\n";
  std::string encoded;
  CharsetConverter("UTF-8", name_).convert(line_break, encoded);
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
