#pragma once

#include "operators/expression/row_kernel.h"
#include "operators/functions/function_registry.h"

namespace jaldi {

using Arguments = std::vector<Expr>;

template <auto kFunction>
void FunctionRegistry::add(std::string_view name, std::string_view help) {
  using Shape = decltype(row_kernel::shape_of(kFunction));
  add_signature(name, Shape::parameter_kinds(), row_kernel::kind_of<typename Shape::Result>(),
                map_rows<kFunction>, help);
}

void register_logic(FunctionRegistry& registry);
void register_arithmetic(FunctionRegistry& registry);
void register_math_functions(FunctionRegistry& registry);
void register_string_functions(FunctionRegistry& registry);
void register_pattern_functions(FunctionRegistry& registry);
void register_date_functions(FunctionRegistry& registry);
void register_context_functions(FunctionRegistry& registry);
void register_time_text_functions(FunctionRegistry& registry);
void register_calendar_functions(FunctionRegistry& registry);
void register_json_functions(FunctionRegistry& registry);
void register_url_functions(FunctionRegistry& registry);
void register_byte_encodings(FunctionRegistry& registry);
void register_hash_functions(FunctionRegistry& registry);
void register_reflect_functions(FunctionRegistry& registry);
void register_word_functions(FunctionRegistry& registry);
void register_sentences(FunctionRegistry& registry);
void register_mask_functions(FunctionRegistry& registry);
void register_format_number(FunctionRegistry& registry);
void register_printf(FunctionRegistry& registry);
void register_xpath_functions(FunctionRegistry& registry);
void register_number_functions(FunctionRegistry& registry);
void register_array_functions(FunctionRegistry& registry);
void register_special_functions(FunctionRegistry& registry);
void register_collection_functions(FunctionRegistry& registry);
void register_interval_product(FunctionRegistry& registry);
/// Aggregate, window and table functions.
void describe_other_kinds(FunctionRegistry& registry);

}  // namespace jaldi
