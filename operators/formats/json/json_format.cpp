#include <set>

#include "operators/formats/block_split_reader.h"
#include "operators/formats/inference/sampling.h"
#include "operators/formats/json/json_failure.h"
#include "operators/formats/json/json_rows.h"
#include "operators/formats/json/json_shape.h"
#include "operators/formats/json/json_writer.h"
#include "operators/formats/row_formats.h"
#include "operators/formats/text/line_finder.h"
#include "operators/formats/text/line_writer.h"
#include "operators/formats/text/split_text_file.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Finds the objects of a text, be they in lines, in an array or one after another.
class ObjectStream {
 public:
  /// Skips an object as the scanner would.
  using Skip = absl::FunctionRef<const char*(JsonScanner&, const char*)>;

  ObjectStream(const TextInput& input, ByteRange range, std::size_t block_bytes)
      : blocks_(input, range, block_bytes) {}

  [[nodiscard]] const TextBlocks& blocks() const { return blocks_; }
  [[nodiscard]] const JsonIndex& index() const { return index_; }
  [[nodiscard]] std::uint64_t bytes_done() const { return blocks_.offset() + used_; }

  /// Passes the whole objects of the next block, if any, to `skip`. False at the end.
  bool next_block(Skip skip) {
    if (!blocks_.advance(used_)) return false;
    const std::string_view text = blocks_.text();
    index_ = {text, index_room_};
    JsonScanner scanner(index_, text.end(), JsonSyntax::kWithNan);
    const char* at = scanner.skip_space(text.begin());
    while (at < text.end()) {
      const char* after = *at == '{' ? skip(scanner, at) : skip_punctuation(scanner, at);
      if (after == nullptr) break;
      at = scanner.skip_space(after);
    }
    used_ = at - text.begin();
    require_utf8(blocks_, used_);
    if (at == text.end() && blocks_.at_end() && is_in_array_) scanner.fail(at, "']'");
    // A word or an escape that the block's end has cut fails at its start.
    constexpr std::ptrdiff_t kLongestToken = 9;
    if (scanner.failure() != nullptr &&
        (blocks_.at_end() || text.end() - scanner.failure() > kLongestToken)) {
      throw blocks_.error_at(scanner.failure(), describe_failure(scanner));
    }
    return true;
  }

 private:
  const char* skip_punctuation(JsonScanner& scanner, const char* at) {
    if (*at == (is_in_array_ ? ']' : '[')) {
      is_in_array_ = !is_in_array_;
    } else if (*at != ',') {
      return scanner.fail(at, "an object for each row");
    }
    return at + 1;
  }

  TextBlocks blocks_;
  Scratch<std::uint64_t> index_room_;
  JsonIndex index_;
  std::size_t used_ = 0;
  bool is_in_array_ = false;
};

class JsonReader final : public BlockSplitReader {
 public:
  JsonReader(const TextInput& input, ByteRange range, const Schema& schema,
             std::span<const std::size_t> columns, const JsonRules& rules)
      : objects_(input, range, TextBlocks::kUsualBytes),
        rows_(schema, columns, rules, objects_.blocks(), objects_.index()) {}

  Column read(std::size_t column, RowIds rows) override { return rows_.read(column, window_start(), rows); }
  [[nodiscard]] std::uint64_t offset_of(RowId row) const override { return offsets_[window_start() + row]; }

 private:
  std::size_t next_block() override {
    rows_.clear();
    offsets_.clear();
    const auto add = [&](JsonScanner& scanner, const char* at) {
      const char* end = rows_.add_object(scanner, at);
      if (end != nullptr) offsets_.push_back(objects_.blocks().offset_in_file(at));
      return end;
    };
    while (rows_.size() == 0 && objects_.next_block(add)) {
    }
    return rows_.size();
  }

  ObjectStream objects_;
  JsonRows rows_;
  std::vector<std::uint64_t> offsets_;
};

class JsonFile final : public SplitTextFile {
 public:
  JsonFile(std::unique_ptr<InputFile> file, const Schema& schema, const FormatProperties& properties)
      : SplitTextFile(open_by_path(std::move(file), properties), properties),
        schema_(schema),
        rules_(JsonDialect::kByPath, properties) {
    if (split_count() > 1 && !can_seek()) keep_in_one_split();
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override {
    return std::make_unique<JsonReader>(input(), range_of(split), schema_, columns, rules_);
  }

  void sample(std::uint64_t bytes, JsonShape& rows) const {
    const auto row_start = [&](std::uint64_t offset) {
      const std::uint64_t limit = std::min(offset + bytes, body().end);
      const std::uint64_t start = row_start_from(offset, limit);
      return start < limit ? std::optional(start) : std::nullopt;
    };
    const auto add = [&](JsonScanner& scanner, const char* at) {
      const char* end = scanner.skip_value(at);
      if (end != nullptr) rows.add({at, end});
      return end;
    };
    for (const Sample& sample : choose_samples(body(), can_seek(), bytes, row_start)) {
      ObjectStream objects(input(), sample.range, sample.block_bytes());
      while (objects.next_block(add) && objects.bytes_done() + sample.block_bytes() / 2 < sample.bytes) {
      }
    }
  }

 private:
  /// Rows can be found anywhere, except in an array.
  [[nodiscard]] bool can_seek() const {
    if (!input().is_verbatim()) return false;
    TextBlocks head(input(), body(), 256);
    head.advance(0);
    return trim(head.text()).starts_with('{');
  }

  /// No string holds a line break, and only between rows does an object follow another without a comma.
  [[nodiscard]] std::uint64_t row_start_from(std::uint64_t offset, std::uint64_t limit) const override {
    LineFinder finder(input().file());
    for (; (offset = finder.start_from(offset, limit)) < limit; ++offset) {
      if (finder.byte_at(offset) != '{') continue;
      std::uint64_t before = offset;
      while (before > 0 && is_json_space(finder.byte_at(before - 1))) --before;
      if (before > 0 && finder.byte_at(before - 1) == '}') break;
    }
    return offset;
  }

  Schema schema_;
  JsonRules rules_;
};

/// Column names are in lower case and all different. A key that cannot be told by its name gets a mapping.
Schema columns_of(const JsonShape& rows, const Conventions& conventions, FormatProperties& properties) {
  std::set<std::string> all;
  for (const JsonShape::Member& member : rows.members()) all.insert(to_lower(member.key));
  std::set<std::string> given;
  Schema columns;
  for (const JsonShape::Member& member : rows.members()) {
    std::string name = to_lower(member.key);
    if (name.empty() || !given.insert(name).second) {
      const std::string stem = name.empty() ? "_c" : name + "_";
      std::size_t number = name.empty() ? columns.size() : 2;
      while (!all.insert(name = stem + std::to_string(number)).second) ++number;
      properties["mapping." + name] = member.key;
    }
    columns.push_back({name, conventions.stated_type(name).value_or(member.shape.type(conventions))});
  }
  return columns;
}

class JsonFormat final : public LineFormat {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<JsonFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] Schema infer_table(FileSystem& files, std::span<const FileStatus> data,
                                   FormatProperties& properties) const override {
    JsonShape rows(/*is_row=*/true);
    for (const auto& [path, bytes] : choose_sampled_files(data, properties))
      JsonFile(files.open(path), {}, properties).sample(bytes, rows);
    if (rows.members().empty())
      throw Error(ErrorCode::kData, "'" + data.front().path + "' has no keys to take columns from");
    std::vector<TypeEvidence> strings;
    rows.collect_strings(strings);
    Conventions conventions(properties);
    TypeEvidence::settle(strings, /*expects_commas=*/false, conventions);
    conventions.save_inferred(properties);
    return columns_of(rows, conventions, properties);
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    return make_json_writer(std::move(file), schema, properties, JsonDialect::kByPath);
  }
};

}  // namespace

const Format& json_format() {
  static const JsonFormat kFormat;
  return kFormat;
}

}  // namespace jaldi
