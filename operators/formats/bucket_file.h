#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jaldi {

/// The bucket that a file's name gives it, as in "000003_0_copy_1" or "bucket_00003"; nothing if the name
/// is not one that Hive gives to buckets.
std::optional<std::uint32_t> bucket_of_file(std::string_view path);

/// Such as "000003_0".
std::string bucket_file_name(std::uint32_t bucket);

}  // namespace jaldi
