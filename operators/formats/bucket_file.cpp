#include "operators/formats/bucket_file.h"

#include <charconv>
#include <format>

namespace jaldi {

std::optional<std::uint32_t> bucket_of_file(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  constexpr std::string_view kPrefix = "bucket_";
  const bool prefixed = name.starts_with(kPrefix);
  if (prefixed) name.remove_prefix(kPrefix.size());
  std::uint32_t bucket = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), bucket);
  if (error != std::errc{}) return std::nullopt;
  // Without its prefix, a bucket's number is followed by the attempt's: "2024-01.orc" is no bucket.
  const std::string_view rest(end, name.end());
  if (!prefixed && (rest.size() < 2 || rest[0] != '_' || rest[1] < '0' || rest[1] > '9')) return std::nullopt;
  return bucket;
}

std::string bucket_file_name(std::uint32_t bucket) { return std::format("{:06}_0", bucket); }

}  // namespace jaldi
