#pragma once

#include <string>

#include "runtime/settings.h"

namespace jaldi {

/// How to reach a bucket.
struct S3Connection {
  enum class Credentials { kKeys, kNone, kInstance };

  /// From the fs.s3a settings, a bucket's own first, and else from the AWS environment variables.
  /// Throws kInvalid if they give no credentials.
  static S3Connection for_bucket(std::string_view bucket, const Settings& settings);

  /// Host and port; empty for Amazon's.
  std::string endpoint;
  std::string region;
  bool uses_tls = true;
  bool names_bucket_in_host = false;
  Credentials credentials = Credentials::kKeys;
  std::string access_key;
  std::string secret_key;
  std::string session_token;

  auto operator<=>(const S3Connection&) const = default;
};

}  // namespace jaldi
