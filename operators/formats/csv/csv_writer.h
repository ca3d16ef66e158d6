#pragma once

#include "operators/formats/format.h"

namespace jaldi {

struct CsvStyle {
  std::string delimiter;
  char quote = '"';
  /// Goes before a quote and before itself, and may be the quote.
  char escape = '"';
  /// Otherwise only the values that need it are quoted. NULL is always an empty field without quotes.
  bool quotes_all = false;
};

std::unique_ptr<FormatWriter> make_csv_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                              const FormatProperties& properties, CsvStyle style);

}  // namespace jaldi
