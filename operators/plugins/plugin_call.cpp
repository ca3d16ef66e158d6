#include "operators/plugins/plugin_call.h"

namespace jaldi {

PluginCall::PluginCall(std::string culprit, const Schema& schema, FormatProperties properties)
    : culprit_(std::move(culprit)), schema_(export_schema(schema)), properties_(std::move(properties)) {
  for (const auto& [name, value] : properties_)
    property_texts_.insert(property_texts_.end(), {name.c_str(), value.c_str()});
  property_texts_.push_back(nullptr);
  call_.schema = schema_.get();
  call_.properties = property_texts_.data();
}

PluginCall::~PluginCall() {
  if (call_.release_state) call_.release_state(call_.state);
}

void PluginCall::fail(const std::string& cause) const {
  throw Error(ErrorCode::kData, culprit_ + " failed: " + (cause.empty() ? "it gave no reason" : cause));
}

Column PluginCall::imported(const ArrowLayout& layout, const ArrowArray& array) const {
  try {
    return import_column(layout, array);
  } catch (const Error& error) {
    fail(error.what());
  }
}

}  // namespace jaldi
