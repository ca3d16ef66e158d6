#pragma once

#include <functional>
#include <memory>

#include "planner/catalog/hive/Service.h"

namespace jaldi {

/// Connects at the first call, and again when the service has closed the connection.
class HmsClient {
 public:
  /// Throws kInvalid unless each is thrift://HOST:PORT.
  explicit HmsClient(const std::string& uris);

  /// False if the service says that something which the call names is missing. Other failures are thrown.
  [[nodiscard]] bool try_call(const std::function<void(hms::ServiceIf&)>& call);
  /// Throws kUnknownName where that would be false.
  void call(const std::function<void(hms::ServiceIf&)>& call);

 private:
  void connect();
  [[noreturn]] void fail(const std::string& cause) const;

  std::string uris_;
  std::vector<std::pair<std::string, int>> addresses_;
  std::unique_ptr<hms::ServiceClient> client_;
  std::string what_is_missing_;
};

}  // namespace jaldi
