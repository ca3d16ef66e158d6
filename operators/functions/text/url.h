#pragma once

#include <optional>
#include <string_view>

namespace jaldi {

/// The parts of a URL as java.net.URL finds them. They are pieces of its text.
struct Url {
  using Part = std::optional<std::string_view>;

  /// None if Java would refuse it, as it does any protocol but http, https, ftp, file, jar and mailto.
  static std::optional<Url> parse(std::string_view text);
  /// By the name that parse_url takes, such as "HOST"; null for any other.
  static Part Url::* part_named(std::string_view name);

  /// The first value of a key in the query, undecoded.
  [[nodiscard]] Part query_value(std::string_view key) const;

  /// The protocol is in lower case, and so no piece of the text.
  Part protocol, authority, user_info, host, file, path, query, ref;
};

}  // namespace jaldi
