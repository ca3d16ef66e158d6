#pragma once

#include "operators/formats/inference/loose_parser.h"

namespace jaldi {

/// What the values of a column, as text, say of its type.
class TypeEvidence {
 public:
  /// For values that are known to be no numbers or booleans.
  static TypeEvidence of_strings();

  /// `text` has no white space around it, and is padded as a Buffer is.
  void add(std::string_view text);
  void merge(const TypeEvidence& other);

  [[nodiscard]] bool is_empty() const;
  /// Whether there are values, and they are no text by some conventions.
  [[nodiscard]] bool is_typed() const;
  /// BOOLEAN, BIGINT, DECIMAL(38,0), DOUBLE, DATE, TIMESTAMP or STRING.
  [[nodiscard]] Type type(const Conventions& conventions) const;

  /// Fills in what is unknown, where the columns prove it. `expects_commas` is for files with semicolons
  /// between their fields, which come from places with decimal commas.
  static void settle(std::span<const TypeEvidence> columns, bool expects_commas, Conventions& conventions);

 private:
  [[nodiscard]] unsigned number_traits(std::string_view text) const;
  [[nodiscard]] static unsigned moment_traits(std::string_view text);
  [[nodiscard]] unsigned number_readings() const;

  /// The traits that all values have.
  unsigned all_ = ~0U;
  /// The traits that some value has.
  unsigned any_ = 0;
};

}  // namespace jaldi
