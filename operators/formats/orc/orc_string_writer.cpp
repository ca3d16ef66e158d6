#include "operators/formats/orc/bloom_hashing.h"
#include "operators/formats/orc/orc_column_writer.h"
#include "operators/formats/value_dictionary.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using orc_spec::Stream;
using Strings = std::span<const StringRef>;

/// As in Hive, a stripe has a dictionary unless over 80% of about its first 10,000 values are distinct.
constexpr std::size_t kValuesToJudgeBy = 10'000;
constexpr double kLargestDistinctShare = 0.8;

class StringWriter final : public OrcColumnWriter {
 public:
  using OrcColumnWriter::OrcColumnWriter;

 private:
  enum class Form : std::uint8_t { kUndecided, kDirect, kDictionary };

  std::vector<Column> write_values(const Column& column) override {
    const Strings values(column.values<StringRef>(), column.size());
    if (type().kind() != TypeKind::kChar) {
      write_strings(values);
      return {};
    }
    StringArena arena;
    std::vector<StringRef> padded;
    std::string text;
    for (const StringRef& value : values) {
      text = value.view();
      text.append(type().length() - std::min<std::size_t>(type().length(), count_characters(text)), ' ');
      padded.push_back(arena.copy(text));
    }
    write_strings(padded);
    return {};
  }

  void write_strings(Strings values) {
    for (const StringRef& value : values) tally().total += value.size();
    if (form_ == Form::kUndecided && type().kind() == TypeKind::kBinary) decide();
    if (form_ == Form::kDirect) {
      note(values);
      return write_direct(values, *data_, *lengths_);
    }
    const std::size_t known = codes_.size();
    codes_.resize(known + values.size());
    dictionary_.encode(values, codes_.data() + known);
    note_entries(std::span(codes_).subspan(known));
    if (form_ == Form::kDictionary) {
      write_codes(codes_);
      codes_.clear();
    } else if (codes_.size() >= kValuesToJudgeBy) {
      decide();
    }
  }

  void note(Strings values) {
    if (type().is_text()) tally().bounds.include(bounds_of(values));
    for (std::size_t i = 0; has_bloom_filter() && i < values.size(); ++i)
      add_to_bloom_filter(orc_bloom_hash(values[i].view()));
  }

  /// Each once for an entry of the index.
  void note_entries(std::span<const std::uint32_t> codes) {
    const auto now = static_cast<std::uint32_t>(entry_count());
    last_noted_.resize(dictionary_.entries().size());
    std::vector<StringRef> fresh;
    for (const std::uint32_t code : codes) {
      if (last_noted_[code] == now) continue;
      last_noted_[code] = now;
      fresh.push_back(dictionary_.entries()[code]);
    }
    note(fresh);
  }

  static void write_direct(Strings values, OrcStreamWriter& data, OrcStreamWriter& lengths) {
    std::vector<std::int64_t> sizes(values.size());
    std::size_t total = 0;
    for (std::size_t i = 0; i < values.size(); ++i) total += sizes[i] = values[i].size();
    lengths.write_integers(sizes, /*is_signed=*/false);
    data.write([&](ByteBuffer& buffer) {
      char* out = buffer.room(total);
      for (const StringRef& value : values) {
        std::memcpy(out, value.data(), StringRef::kInlineSize);
        if (!value.is_inline()) std::memcpy(out, value.data(), value.size());
        out += value.size();
      }
      buffer.end_at(out);
    });
  }

  void write_codes(std::span<const std::uint32_t> codes) {
    if (form_ == Form::kDictionary)
      return data_->write_integers(std::vector<std::int64_t>(codes.begin(), codes.end()),
                                   /*is_signed=*/false);
    std::vector<StringRef> values;
    for (const std::uint32_t code : codes) values.push_back(dictionary_.entries()[code]);
    write_direct(values, *data_, *lengths_);
  }

  void mark_streams() override {
    OrcColumnWriter::mark_streams();
    if (form_ == Form::kUndecided) marks_.push_back(codes_.size());
  }

  /// Writes the values that were held back.
  void decide() {
    const auto distinct = static_cast<double>(dictionary_.entries().size());
    form_ = distinct < kLargestDistinctShare * static_cast<double>(codes_.size()) ? Form::kDictionary
                                                                                  : Form::kDirect;
    data_ = &add_stream(Stream::kData, form_ == Form::kDirect ? Shape::kBytes : Shape::kRuns);
    if (form_ == Form::kDirect) lengths_ = &add_stream(Stream::kLength, Shape::kRuns);
    marks_.push_back(codes_.size());
    for (std::size_t i = 0; i + 1 < marks_.size(); ++i) {
      data_->mark();
      if (lengths_ != nullptr) lengths_->mark();
      write_codes(std::span(codes_).subspan(marks_[i], marks_[i + 1] - marks_[i]));
    }
    codes_.clear();
    if (form_ == Form::kDirect) dictionary_ = {};
  }

  void finish_streams(ProtoBuilder& encoding) override {
    if (form_ == Form::kUndecided) decide();
    if (form_ == Form::kDirect) return OrcColumnWriter::finish_streams(encoding);
    write_direct(dictionary_.entries(), add_stream(Stream::kDictionaryData, Shape::kBytes),
                 add_stream(Stream::kLength, Shape::kRuns));
    encoding.integer(orc_spec::encoding::kKind, orc_spec::Encoding::kDictionaryV2)
        .integer(orc_spec::encoding::kDictionarySize, dictionary_.entries().size());
  }

  [[nodiscard]] std::size_t held_bytes() const override {
    return dictionary_.allocated_bytes() +
           (codes_.capacity() + last_noted_.capacity()) * sizeof(std::uint32_t);
  }

  Form form_ = Form::kUndecided;
  ValueDictionary<StringRef> dictionary_;
  /// For each of its entries, how many the index had when a row last used it.
  std::vector<std::uint32_t> last_noted_;
  /// Those that are not written yet, and where among them the entries of the index begin.
  std::vector<std::uint32_t> codes_;
  std::vector<std::size_t> marks_;
  OrcStreamWriter* data_ = nullptr;
  OrcStreamWriter* lengths_ = nullptr;
};

}  // namespace

std::unique_ptr<OrcColumnWriter> make_orc_string_writer(const Type& type, OrcDeflater& deflater,
                                                        OrcBloomShape bloom) {
  return std::make_unique<StringWriter>(type, deflater, bloom);
}

}  // namespace jaldi
