#include "planner/catalog/location.h"

#include <filesystem>

#include "runtime/error.h"
#include "runtime/io/uri.h"

namespace jaldi {

std::string absolute_location(std::string_view text) {
  if (text.empty() || text.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalid, "a location cannot be empty or hold a NUL byte");
  }
  if (const std::optional<Uri> uri = Uri::parse(text))
    return uri->scheme == "file" ? physical_location(text, {}) : uri->text();
  std::error_code failure;
  std::string location = std::filesystem::absolute(text, failure).lexically_normal().string();
  if (failure)
    throw Error(ErrorCode::kIo, "cannot resolve '" + std::string(text) + "': " + failure.message());
  while (location.size() > 1 && location.back() == '/') location.pop_back();
  return location;
}

}  // namespace jaldi
