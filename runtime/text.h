#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace jaldi {

/// Changes ASCII letters only, as Hive does for names and keywords.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);

/// Without leading and trailing ASCII white space.
std::string_view trim(std::string_view text);

std::string join(std::span<const std::string> parts, std::string_view separator);

/// Such as "1,024".
std::string format_count(std::uint64_t count);
/// Such as "1 row" or "1,024 rows".
std::string count_of(std::uint64_t count, const std::string& noun);

/// Such as "512 B" or "1.5 MiB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace jaldi
