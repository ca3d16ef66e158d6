#pragma once

#include <cstdint>
#include <string>

#include "operators/formats/format.h"

// Typed access to a table's properties. A value that does not parse throws kInvalid, naming the property.

namespace jaldi {

std::string text_property(const FormatProperties& properties, const std::string& name, std::string fallback);
bool boolean_property(const FormatProperties& properties, const std::string& name, bool fallback);
/// A whole number that is not negative.
std::uint64_t count_property(const FormatProperties& properties, const std::string& name,
                             std::uint64_t fallback);
/// How many bytes make a split of a file that can be cut anywhere. Not 0.
std::uint64_t split_bytes_property(const FormatProperties& properties);

/// A scan sets this to how many splits it would like of a file.
inline constexpr char kWantedSplitsProperty[] = "jaldi.wanted.splits";

/// A number above 0 and below 1.
double share_property(const FormatProperties& properties, const std::string& name, double fallback);

}  // namespace jaldi
