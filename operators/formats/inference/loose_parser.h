#pragma once

#include "operators/formats/format.h"
#include "operators/formats/inference/loose_values.h"
#include "operators/formats/text/text_blocks.h"

namespace jaldi {

/// What the user has said, or inference has found, of how files that are queried by path spell their values.
struct Conventions {
  explicit Conventions(const FormatProperties& properties);
  /// Notes what inference found, so that the constructor reads it back.
  void save_inferred(FormatProperties& properties) const;
  /// The type that the user gave the column, if any.
  [[nodiscard]] std::optional<Type> stated_type(const std::string& column) const;

  /// '.' or ',', or 0 if unknown.
  char decimal_mark = 0;
  DateOrder date_order = DateOrder::kUnknown;
  Schema stated_types;
  /// Whether the columns come from a sample, so that anything that does not fit them is a surprise.
  bool is_inferred = false;
};

/// Reads the values of one column of a block, and throws kData for one that is ambiguous or does not fit.
class LooseParser {
 public:
  LooseParser(const Conventions& conventions, const TextBlocks& blocks, const std::string& column);

  /// `text` is in the block, and is not empty. `type` is primitive, and not held as a string.
  [[nodiscard]] Value parse(std::string_view text, const Type& type) const;
  /// The same for a number that JSON's grammar allows, as a numeric type.
  [[nodiscard]] Value parse_plain_number(std::string_view text, const Type& type) const;
  [[noreturn]] void refuse(std::string_view text, const Type& type) const;
  /// Whether the column's type is a guess, by which "007" would have been text.
  [[nodiscard]] bool is_guessed() const { return is_guessed_; }

 private:
  [[nodiscard]] std::optional<LooseNumber> number_of(std::string_view text) const;
  [[nodiscard]] std::optional<LooseMoment> moment_of(std::string_view text) const;
  [[nodiscard]] std::string subject(std::string_view text) const;

  const Conventions& conventions_;
  const TextBlocks& blocks_;
  const std::string& column_;
  bool is_guessed_;
};

/// The hint for whatever the sample did not show.
inline constexpr const char* kSampleAllHint =
    "to infer the columns from all rows, SET jaldi.files.sample.bytes=0";

/// Throws kData, naming the line, unless the first `size` bytes of the block are UTF-8.
void require_utf8(const TextBlocks& blocks, std::size_t size);

/// In the encoding that its byte order mark or the properties name.
TextInput open_by_path(std::unique_ptr<InputFile> file, const FormatProperties& properties);

}  // namespace jaldi
