#pragma once

#include <string_view>

namespace jaldi::ast {

/// A call with WITHIN GROUP has these operands for each key: the key, its argument, and whether it descends.
/// A rank also has whether NULLs come first, or NULL if that is not said, and this at the end of its name.
inline constexpr std::string_view kWithinGroup = " within group";

}  // namespace jaldi::ast
