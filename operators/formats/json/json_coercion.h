#pragma once

#include "operators/formats/json/json_rules.h"

// How the SerDes turn a JSON value into one of a column's type. `json` is checked text, and is not null.

namespace jaldi {

/// For a primitive type that is not held as a string. Nothing if the SerDe fails on the value.
std::optional<Value> coerce_json(std::string_view json, const Type& type, const JsonRules& rules);

/// The text of a value that is no string.
std::string json_as_text(std::string_view json, JsonDialect dialect);

}  // namespace jaldi
