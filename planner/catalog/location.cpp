#include "planner/catalog/location.h"

#include <filesystem>

#include "runtime/error.h"

namespace jaldi {
namespace {

std::string_view without_file_scheme(std::string_view text) {
  if (text.starts_with("file:///")) return text.substr(7);
  if (text.starts_with("file:") && !text.starts_with("file://")) return text.substr(5);
  const std::size_t colon = text.find(":/");
  if (colon != std::string_view::npos && colon < text.find('/')) {
    throw Error(ErrorCode::kUnsupported,
                "location '" + std::string(text) + "' is not supported: only local paths are");
  }
  return text;
}

}  // namespace

std::string absolute_location(std::string_view text) {
  const std::string_view path = without_file_scheme(text);
  if (path.empty() || path.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalid, "a location cannot be empty or hold a NUL byte");
  }
  std::error_code failure;
  std::string location = std::filesystem::absolute(path, failure).lexically_normal().string();
  if (failure)
    throw Error(ErrorCode::kIo, "cannot resolve '" + std::string(text) + "': " + failure.message());
  while (location.size() > 1 && location.back() == '/') location.pop_back();
  return location;
}

std::string real_location(const std::string& location) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::weakly_canonical(location, failure);
  return failure ? location : real.string();
}

}  // namespace jaldi
