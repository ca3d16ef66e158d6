#pragma once

#include <string>
#include <string_view>

namespace jaldi {

/// Throws Damage, out of line.
[[noreturn]] void throw_damaged(std::string_view cause);

/// Throws the current exception again as an Error that reads "<context>: <cause>", unless it is kIo or kFile.
[[noreturn]] void rethrow_in_context(const std::string& context);

template <typename Work>
auto in_context(const std::string& context, Work work) {
  try {
    return work();
  } catch (const std::exception&) {
    rethrow_in_context(context);
  }
}

}  // namespace jaldi
