#include "operators/formats/csv/csv_file.h"
#include "operators/formats/csv/csv_writer.h"
#include "operators/formats/inference/type_evidence.h"
#include "operators/formats/row_formats.h"
#include "operators/formats/text/line_writer.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Gathers what the rows of a sample say of each field of one file.
class FileEvidence {
 public:
  FileEvidence(const CsvFile& file, std::uint64_t bytes, bool doubts_first_row)
      : file_(file), first_row_(file.layout().names.size()), fields_(first_row_.size()) {
    for (const Sample& sample : file.samples(bytes)) {
      LineReader reader = file.lines_of(sample.range, sample.block_bytes());
      for (std::uint64_t read = 0; read < sample.bytes;
           read = reader.blocks().offset() + reader.blocks().text().size()) {
        const std::span<const LineReader::Line> lines = reader.next_block();
        if (lines.empty()) break;
        add_block(reader, lines);
      }
    }
    if (doubts_first_row && has_second_header()) {
      LineReader reader = file.lines_of(file.samples(bytes).front().range, 4096);
      const std::string_view text = reader.text_of(reader.next_block().front());
      throw reader.blocks().error_at(text.data(),
                                     quoted_excerpt(text) + " seems to be a second header or a row of units",
                                     "SET jaldi.csv.skip.rows=1 to leave it out, jaldi.csv.skip.lines=1 to "
                                     "take it as the header, or jaldi.csv.skip.rows=0 to keep it");
    }
    for (std::size_t field = 0; field < fields_.size(); ++field) fields_[field].merge(first_row_[field]);
  }

  [[nodiscard]] const std::vector<TypeEvidence>& fields() const { return fields_; }

 private:
  void add_block(const LineReader& reader, std::span<const LineReader::Line> lines) {
    for (const LineReader::Line line : lines) {
      if (file_.is_filler(reader, line)) continue;
      std::vector<TypeEvidence>& evidence = rows_++ == 0 ? first_row_ : fields_;
      for (std::uint32_t field = 0; field < std::min<std::size_t>(line.fields, evidence.size()); ++field) {
        const std::string_view text = trim(file_.layout().content_of(reader.field_of(line, field)));
        if (!text.empty() && !spells_null(text) && !file_.is_stated_null(text)) evidence[field].add(text);
      }
    }
  }

  /// Whether the first row is all text, above several columns that are not.
  [[nodiscard]] bool has_second_header() const {
    std::size_t spoiled = 0;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      if (first_row_[field].is_typed()) return false;
      TypeEvidence all = fields_[field];
      all.merge(first_row_[field]);
      spoiled += fields_[field].is_typed() && !all.is_typed();
    }
    return spoiled >= 2 && rows_ > 2;
  }

  const CsvFile& file_;
  std::size_t rows_ = 0;
  std::vector<TypeEvidence> first_row_;
  std::vector<TypeEvidence> fields_;
};

/// The columns of several files, in the order in which they first appear.
class TableEvidence {
 public:
  void add(const CsvLayout& layout, std::span<const TypeEvidence> fields) {
    const bool by_position = layout.header.empty();
    for (std::size_t field = 0; field < fields.size(); ++field) {
      std::string name = layout.names[field];
      // Lines often end in a delimiter.
      if (name.empty() && !by_position && fields[field].is_empty()) continue;
      if (name.empty())
        name = by_position && field < columns.size() ? columns[field].name : positional_name(field);
      const auto [place, is_new] = places_.try_emplace(name, columns.size());
      if (is_new) {
        columns.push_back({name, TypeKind::kString});
        evidence.emplace_back();
      }
      evidence[place->second].merge(fields[field]);
    }
  }

  Schema columns;
  std::vector<TypeEvidence> evidence;

 private:
  std::map<std::string, std::size_t> places_;
};

class CsvFormat final : public LineFormat {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<CsvFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] Schema infer_table(FileSystem& files, std::span<const FileStatus> data,
                                   FormatProperties& properties) const override {
    const bool doubts_first_row = !properties.contains("jaldi.csv.skip.rows");
    TableEvidence table;
    bool has_semicolons = false;
    for (const auto& [path, bytes] : choose_sampled_files(data, properties)) {
      const CsvFile file(files.open(path), table.columns, properties);
      const CsvLayout& layout = file.layout();
      if (layout.names.empty()) continue;
      if (table.columns.empty() && layout.header.empty()) properties["jaldi.csv.header"] = "false";
      has_semicolons |= layout.syntax.delimiter == ";";
      table.add(layout, FileEvidence(file, bytes, doubts_first_row && !layout.header.empty()).fields());
    }
    if (table.columns.empty())
      throw Error(ErrorCode::kData, "'" + data.front().path + "' has no header or rows to take columns from");
    Conventions conventions(properties);
    TypeEvidence::settle(table.evidence, has_semicolons, conventions);
    conventions.save_inferred(properties);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      Field& column = table.columns[i];
      column.type = conventions.stated_type(column.name).value_or(table.evidence[i].type(conventions));
    }
    return table.columns;
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    FormatProperties with_header = properties;
    with_header.try_emplace("skip.header.line.count", "1");
    return make_csv_writer(std::move(file), schema, with_header, {.delimiter = ","});
  }
};

}  // namespace

const Format& csv_format() {
  static const CsvFormat kFormat;
  return kFormat;
}

}  // namespace jaldi
