#pragma once

#include <cstring>

#include "jaldi/plugin.h"
#include "operators/arrow/arrow_export.h"
#include "operators/arrow/arrow_import.h"
#include "operators/formats/format.h"

namespace jaldi {

/// Owns a JaldiCall, and turns what its callbacks report into errors.
class PluginCall {
 public:
  /// Messages begin with `culprit`.
  PluginCall(std::string culprit, const Schema& schema, FormatProperties properties = {});
  PluginCall(const PluginCall&) = delete;
  ~PluginCall();

  template <typename Callback, typename... Arguments>
  void run(Callback callback, Arguments... arguments) {
    call_.error[0] = 0;
    if (callback(&call_, arguments...) != 0) fail({call_.error, strnlen(call_.error, sizeof call_.error)});
  }

  /// Runs a callback whose last parameter is an array to fill with values of `layout`. Gives no column if it
  /// is left unfilled.
  template <typename Callback, typename... Arguments>
  Column try_fetch(const ArrowLayout& layout, Callback callback, Arguments... arguments) {
    ArrowHandle<ArrowArray> filled;
    run(callback, arguments..., filled.get());
    return filled ? imported(layout, *filled) : Column();
  }

  template <typename... Arguments>
  Column fetch(Arguments&&... arguments) {
    Column column = try_fetch(std::forward<Arguments>(arguments)...);
    if (!column) fail("it gave no array, or one without a release callback");
    return column;
  }

  [[nodiscard]] std::size_t state_bytes() const { return call_.state_bytes; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  [[nodiscard]] Column imported(const ArrowLayout& layout, const ArrowArray& array) const;

  std::string culprit_;
  ArrowHandle<ArrowSchema> schema_;
  FormatProperties properties_;
  std::vector<const char*> property_texts_;
  JaldiCall call_{};
};

/// How a plug-in must lay the type out.
inline ArrowLayout plugin_layout(const Type& type) { return ArrowLayout::of(*export_type(type)); }

}  // namespace jaldi
