#include "planner/catalog/sql/mysql_address.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <map>

#include "operators/write/partition_path.h"
#include "runtime/error.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using UrlOptions = std::map<std::string, std::string>;

/// The URL may hold a password, so it is never quoted.
Error bad_url(ErrorCode code, const std::string& cause) {
  return {code,
          std::string(settings::kConnectionUrl.name) + " " + cause,
          {},
          "write jdbc:mysql://HOST:PORT/DATABASE, or leave it empty for the metastore in the warehouse"};
}

/// MySQL's driver and MariaDB's each have an old and a new way to say it.
MysqlAddress::Tls tls_of(UrlOptions& options) {
  using enum MysqlAddress::Tls;
  const auto is = [&](const char* name, const char* value) { return to_lower(options[name]) == value; };
  const std::string mode = to_lower(options["sslmode"]);
  if (mode.starts_with("verify")) return kVerified;
  if (mode.starts_with("disable")) return kDisabled;
  if (mode == "required" || mode == "trust") return kRequired;
  if (!mode.empty() && mode != "preferred") throw bad_url(ErrorCode::kInvalid, "has an unknown sslMode");
  if (is("usessl", "false")) return kDisabled;
  if (is("verifyservercertificate", "true")) return kVerified;
  return is("usessl", "true") || is("requiressl", "true") ? kRequired : kPreferred;
}

}  // namespace

MysqlAddress MysqlAddress::parse(std::string_view url, std::string user, std::string password) {
  if (!absl::ConsumePrefix(&url, "jdbc:mysql://") && !absl::ConsumePrefix(&url, "jdbc:mariadb://"))
    throw bad_url(ErrorCode::kUnsupported, "names a database other than MySQL or MariaDB");
  using Halves = std::pair<std::string_view, std::string_view>;
  const auto [place, query] = Halves(absl::StrSplit(url, absl::MaxSplits('?', 1)));
  auto [host, database] = Halves(absl::StrSplit(place, absl::MaxSplits('/', 1)));
  UrlOptions options{{"user", std::move(user)}, {"password", std::move(password)}};
  for (const std::string_view option : absl::StrSplit(query, '&')) {
    const auto [name, value] = Halves(absl::StrSplit(option, absl::MaxSplits('=', 1)));
    options[to_lower(name)] = unescape_path_name(value);
  }

  MysqlAddress address{.database = unescape_path_name(database),
                       .user = options["user"],
                       .password = options["password"],
                       .creates_database = to_lower(options["createdatabaseifnotexist"]) == "true",
                       .tls = tls_of(options),
                       .trusted_certificates = options["serversslcert"]};
  if (host.find_first_of(",@") != std::string_view::npos)
    throw bad_url(ErrorCode::kUnsupported, "must name one host, with no user before it");
  if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    int port = 0;
    if (!absl::SimpleAtoi(host.substr(colon + 1), &port) || port < 1 || port > UINT16_MAX)
      throw bad_url(ErrorCode::kInvalid, "has a bad port");
    address.port = port;
    host = host.substr(0, colon);
  }
  address.host = host.empty() ? "localhost" : absl::StripSuffix(absl::StripPrefix(host, "["), "]");
  if (address.database.empty()) throw bad_url(ErrorCode::kInvalid, "names no database");
  return address;
}

std::string MysqlAddress::name() const {
  return "mysql://" + host + ":" + std::to_string(port) + "/" + database;
}

}  // namespace jaldi
