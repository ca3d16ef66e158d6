// A scalar function: mask_email('asha@example.org') is '***@example.org'.

#include "arrays.h"

static int mask_email(JaldiCall* /*call*/, const ArrowArray* arguments, ArrowArray* results) {
  StringBuilder masked;
  for (std::int64_t row = 0; row < arguments->length; ++row) {
    const std::string_view address = string_at(*arguments->children[0], row);
    const std::size_t at = address.rfind('@');
    at == std::string_view::npos ? masked.add_null() : masked.add("***", address.substr(at));
  }
  *results = masked.finish();
  return 0;
}

const JaldiPlugin* jaldi_plugin() {
  static const JaldiFunction function{{"mask_email", "string", "string", "Hides the name in an address."},
                                      mask_email};
  static const JaldiPlugin plugin{
      .version = JALDI_PLUGIN_VERSION, .scalar_functions = &function, .scalar_function_count = 1};
  return &plugin;
}
