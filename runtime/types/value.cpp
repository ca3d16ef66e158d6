#include "runtime/types/value.h"

namespace jaldi {

std::weak_ordering Value::operator<=>(const Value& other) const {
  if (is_null() || content_.index() != other.content_.index())
    return content_.index() <=> other.content_.index();
  if (std::holds_alternative<Int128>(content_)) return as_integer() <=> other.as_integer();
  if (std::holds_alternative<double>(content_)) return compare_keys(as_floating(), other.as_floating());
  if (std::holds_alternative<std::string>(content_)) return as_string() <=> other.as_string();
  return as_list() <=> other.as_list();
}

}  // namespace jaldi
