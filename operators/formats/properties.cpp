#include "operators/formats/properties.h"

#include "operators/expression/text_parsing.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

Error bad_property(const FormatProperties::value_type& property, const std::string& expected) {
  return {ErrorCode::kInvalid, "the table property " + property.first + " must be " + expected + ", not '" +
                                   property.second + "'"};
}

}  // namespace

std::string text_property(const FormatProperties& properties, const std::string& name, std::string fallback) {
  const auto property = properties.find(name);
  return property == properties.end() ? std::move(fallback) : std::string(property->second);
}

bool boolean_property(const FormatProperties& properties, const std::string& name, bool fallback) {
  const auto property = properties.find(name);
  if (property == properties.end()) return fallback;
  if (equals_ignoring_case(trim(property->second), "true")) return true;
  if (equals_ignoring_case(trim(property->second), "false")) return false;
  throw bad_property(*property, "true or false");
}

std::uint64_t count_property(const FormatProperties& properties, const std::string& name,
                             std::uint64_t fallback) {
  const auto property = properties.find(name);
  if (property == properties.end()) return fallback;
  const auto count = parse_integer(trim(property->second));
  if (!count || *count < 0) throw bad_property(*property, "a number that is not negative");
  return *count;
}

double share_property(const FormatProperties& properties, const std::string& name, double fallback) {
  const auto property = properties.find(name);
  if (property == properties.end()) return fallback;
  const auto share = parse_double(trim(property->second));
  if (!share || !(*share > 0 && *share < 1)) throw bad_property(*property, "a number between 0 and 1");
  return *share;
}

std::uint64_t split_bytes_property(const FormatProperties& properties) {
  return std::max<std::uint64_t>(count_property(properties, "jaldi.text.split.bytes", 4 << 20), 1);
}

}  // namespace jaldi
