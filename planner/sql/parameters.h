#pragma once

#include <span>
#include <string>
#include <vector>

namespace jaldi {

/// Literals, as SQL.
using ParameterRow = std::vector<std::string>;

/// The script once for each row, with the row's values in place of its question marks. An INSERT INTO whose
/// marks are all in one row of VALUES stays one statement, with a row for each. No variable is replaced in a
/// value. Throws kInvalid if a row has another number of values than there are marks.
std::string with_parameters(std::string_view script, std::span<const ParameterRow> rows);

}  // namespace jaldi
