#include <pugixml.hpp>

#include "operators/expression/cast.h"
#include "operators/functions/row_functions.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

/// Null if the path is malformed.
std::unique_ptr<pugi::xpath_query> compile_path(Text path) {
  try {
    return std::make_unique<pugi::xpath_query>(std::string(path).c_str());
  } catch (const pugi::xpath_exception&) {
    return nullptr;
  }
}

/// Elements have no value of their own.
Value node_values(const pugi::xpath_query& query, const pugi::xml_document& document, Text path) {
  if (query.return_type() != pugi::xpath_type_node_set)
    throw Error(ErrorCode::kInvalid, "the XPath '" + std::string(path) + "' gives no nodes");
  pugi::xpath_node_set nodes = query.evaluate_node_set(document);
  nodes.sort();
  std::vector<Value> values;
  for (const pugi::xpath_node& found : nodes) {
    if (found.attribute()) values.push_back(Value::string(found.attribute().value()));
    if (found.node().type() > pugi::node_element) values.push_back(Value::string(found.node().value()));
  }
  return Value::list(std::move(values));
}

void evaluate_xpath(CallRow& row) {
  const Text xml = row.text(0);
  const Type& type = row.result_type();
  const auto& query = row.prepared(1, 1, [&] { return compile_path(row.text(1)); });
  if (xml.empty() || !query) return type.is_nested() ? row.give_value(Value::list({})) : void();
  auto& document = row.prepared(0, 0, [] { return pugi::xml_document(); });
  constexpr unsigned kOptions =
      pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_comments | pugi::parse_pi;
  if (const auto result = document.load_buffer(xml.data(), xml.size(), kOptions, pugi::encoding_utf8);
      !result) {
    throw Error(ErrorCode::kData,
                "malformed XML at byte " + std::to_string(result.offset) + ": " + result.description());
  }
  switch (type.kind()) {
    case kArray: return row.give_value(node_values(*query, document, row.text(1)));
    case kString: return row.give_text(query->evaluate_string(document));
    case kBoolean: return row.give_integer(query->evaluate_boolean(document));
    case kBigInt: return row.give_integer(saturate<std::int64_t>(query->evaluate_number(document)));
    case kFloat:
    case kDouble: return row.give_floating(query->evaluate_number(document));
    default: return row.give_integer(saturate<std::int32_t>(query->evaluate_number(document)));
  }
}

}  // namespace

void register_xpath_functions(FunctionRegistry& registry) {
  add_row_functions(
      registry,
      {{"xpath",
        {kString, kString},
        Type::array(kString),
        evaluate_xpath,
        "xpath(xml, path): an array of the texts and attribute values that an XPath 1.0 expression finds."}});
  constexpr std::pair<Text, TypeKind> kResults[] = {
      {"string", kString}, {"boolean", kBoolean}, {"short", kSmallInt}, {"int", kInt},
      {"long", kBigInt},   {"float", kFloat},     {"double", kDouble}};
  for (const auto& [suffix, kind] : kResults) {
    const std::string name = "xpath_" + std::string(suffix);
    const std::string help =
        name + "(xml, path): the value of an XPath expression, as " + Type(kind).to_string() + ".";
    add_row_functions(registry, {{name, {kString, kString}, kind, evaluate_xpath, help}});
  }
  registry.add_alias("xpath_number", "xpath_double");
}

}  // namespace jaldi
