#include "operators/formats/json/json_rules.h"

#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {

using enum JsonDialect;

JsonRules::JsonRules(JsonDialect json_dialect, const FormatProperties& properties)
    : dialect(json_dialect),
      ignores_malformed(dialect == kOpenx && boolean_property(properties, "ignore.malformed.json", false)),
      takes_empty_lines(dialect == kOpenx || boolean_property(properties, "text.null.empty.line", false)),
      rejects_unknown_keys(dialect == kHive &&
                           !boolean_property(properties, "text.ignore.extra.fields", true)),
      ignores_case(dialect != kOpenx || boolean_property(properties, "case.insensitive", true)),
      has_dots_in_keys(dialect == kOpenx && boolean_property(properties, "dots.in.keys", false)),
      binary_as_base64(
          dialect == kHive &&
          !equals_ignoring_case(text_property(properties, "json.binary.format", ""), "rawstring")),
      timestamps(properties),
      conventions(properties) {
  rejects_unknown_keys |= conventions.is_inferred;
  constexpr std::string_view kPrefix = "mapping.";
  for (const auto& [name, key] : properties) {
    if (dialect != kHive && name.starts_with(kPrefix)) mappings[to_lower(name.substr(kPrefix.size()))] = key;
  }
}

const std::string& JsonRules::key_of(const std::string& name) const {
  const auto mapped = mappings.find(name);
  return mapped == mappings.end() ? name : mapped->second;
}

}  // namespace jaldi
