#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace jaldi {

/// What a JDBC URL for MySQL or MariaDB says.
struct MysqlAddress {
  enum class Tls { kDisabled, kPreferred, kRequired, kVerified };

  /// The URL's own user and password prevail. Throws kUnsupported for another kind of database, and kInvalid.
  static MysqlAddress parse(std::string_view url, std::string user, std::string password);

  /// For messages.
  [[nodiscard]] std::string name() const;

  std::string host;
  std::uint16_t port = 3306;
  std::string database;
  std::string user;
  std::string password;
  bool creates_database = false;
  Tls tls = Tls::kPreferred;
  /// The file of the certificates to trust, if not the system's.
  std::string trusted_certificates;
};

}  // namespace jaldi
