#include "runtime/io/s3_connection.h"
#include "runtime/environment.h"
#include "runtime/error.h"
#include "runtime/io/uri.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

class BucketSettings {
 public:
  BucketSettings(std::string_view bucket, const Settings& settings)
      : own_prefix_("fs.s3a.bucket." + std::string(bucket) + "."), settings_(settings) {}

  /// Empty if neither it nor any of the environment variables is set.
  [[nodiscard]] std::string get(std::string_view name,
                                std::initializer_list<const char*> variables = {}) const {
    const std::string own_name = own_prefix_ + std::string(name.substr(std::string_view("fs.s3a.").size()));
    std::string value =
        settings_.text(own_name).value_or(settings_.is_set(name) ? *settings_.text(name) : "");
    for (const char* variable : variables) {
      if (value.empty()) value = environment_variable(variable).value_or("");
    }
    return value;
  }
  [[nodiscard]] bool is_off(Setting<bool> setting) const {
    return equals_ignoring_case(get(setting.name), "false");
  }

 private:
  std::string own_prefix_;
  const Settings& settings_;
};

void choose_credentials(const BucketSettings& given, S3Connection& connection) {
  const std::string providers = given.get(settings::kS3Credentials.name);
  const auto names = [&](std::string_view word) { return providers.find(word) != std::string::npos; };
  if (names("Anonymous") && !names(","))
    return void(connection.credentials = S3Connection::Credentials::kNone);
  connection.access_key = given.get(settings::kS3AccessKey.name);
  connection.secret_key = given.get(settings::kS3SecretKey.name);
  connection.session_token = given.get(settings::kS3SessionToken.name);
  if (connection.access_key.empty() && connection.secret_key.empty()) {
    connection.access_key = environment_variable("AWS_ACCESS_KEY_ID").value_or("");
    connection.secret_key = environment_variable("AWS_SECRET_ACCESS_KEY").value_or("");
    connection.session_token = environment_variable("AWS_SESSION_TOKEN").value_or("");
  }
  if (!connection.access_key.empty() && !connection.secret_key.empty()) return;
  if (!names("Instance") && !names("Anonymous")) {
    throw Error(ErrorCode::kInvalid,
                "S3 needs credentials: set fs.s3a.access.key and fs.s3a.secret.key, or AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY, or " +
                    std::string(settings::kS3Credentials.name));
  }
  connection.credentials =
      names("Instance") ? S3Connection::Credentials::kInstance : S3Connection::Credentials::kNone;
}

}  // namespace

S3Connection S3Connection::for_bucket(std::string_view bucket, const Settings& settings) {
  const BucketSettings given(bucket, settings);
  S3Connection connection{
      .endpoint = given.get(settings::kS3Endpoint.name, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}),
      .region = given.get(settings::kS3Region.name, {"AWS_REGION", "AWS_DEFAULT_REGION"}),
      .uses_tls = !given.is_off(settings::kS3Tls),
      .names_bucket_in_host = given.is_off(settings::kS3PathStyle)};
  if (const std::optional<Uri> url = Uri::parse(connection.endpoint)) {
    connection.uses_tls = url->scheme != "http";
    connection.endpoint = url->authority + url->path;
  }
  // Without a region, Amazon's library would look for one.
  if (connection.region.empty()) connection.region = "us-east-1";
  choose_credentials(given, connection);
  return connection;
}

}  // namespace jaldi
