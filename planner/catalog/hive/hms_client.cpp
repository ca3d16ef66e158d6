#include "planner/catalog/hive/hms_client.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <mutex>

#include "runtime/environment.h"
#include "runtime/error.h"
#include "runtime/io/uri.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

namespace transport = apache::thrift::transport;

constexpr int kConnectMilliseconds = 10'000;
constexpr int kAnswerMilliseconds = 600'000;

}  // namespace

HmsClient::HmsClient(const std::string& uris) : uris_(uris) {
  for (const std::string_view text : absl::StrSplit(uris, ',', absl::SkipWhitespace())) {
    const Uri uri = Uri::parse(trim(text)).value_or(Uri());
    const std::size_t colon = uri.authority.rfind(':');
    int port = 0;
    if (uri.scheme != "thrift" || colon == std::string::npos ||
        !absl::SimpleAtoi(uri.authority.substr(colon + 1), &port) || port < 1 || port > UINT16_MAX) {
      throw Error(ErrorCode::kInvalid, std::string(settings::kMetastoreUris.name) +
                                           " takes thrift://HOST:PORT, not '" + std::string(text) + "'");
    }
    addresses_.emplace_back(uri.authority.substr(0, colon), port);
  }
  // Thrift prints the failures that it also throws.
  static std::once_flag silenced;
  std::call_once(silenced, [] { apache::thrift::GlobalOutput.setOutputFunction([](const char*) {}); });
}

void HmsClient::connect() {
  std::string cause = "there is no address";
  for (const auto& [host, port] : addresses_) {
    try {
      const auto socket = std::make_shared<transport::TSocket>(host, port);
      socket->setConnTimeout(kConnectMilliseconds);
      socket->setRecvTimeout(kAnswerMilliseconds);
      socket->setSendTimeout(kAnswerMilliseconds);
      socket->open();
      auto client =
          std::make_unique<hms::ServiceClient>(std::make_shared<apache::thrift::protocol::TBinaryProtocol>(
              std::make_shared<transport::TBufferedTransport>(socket)));
      std::vector<std::string> groups;
      client->set_ugi(groups, user_name(), {});
      client_ = std::move(client);
      return;
    } catch (const apache::thrift::TException& error) {
      cause = error.what();
    }
  }
  throw Error(ErrorCode::kIo, "cannot reach the metastore '" + uris_ + "': " + cause, {},
              "it must ask for neither Kerberos nor TLS; with " + std::string(settings::kMetastoreUris.name) +
                  " empty, jaldi keeps its own");
}

bool HmsClient::try_call(const std::function<void(hms::ServiceIf&)>& call) {
  const bool is_fresh = !client_;
  if (is_fresh) connect();
  try {
    call(*client_);
    return true;
  } catch (const hms::Missing& missing) {
    what_is_missing_ = missing.message;
    return false;
  } catch (const hms::Failure& failure) {
    fail(failure.message);
  } catch (const hms::Refusal& refusal) {
    fail(refusal.message);
  } catch (const hms::Duplicate& duplicate) {
    fail(duplicate.message);
  } catch (const transport::TTransportException& error) {
    client_.reset();
    if (is_fresh || error.getType() == transport::TTransportException::TIMED_OUT) fail(error.what());
  } catch (const apache::thrift::TException& error) {
    client_.reset();
    fail(error.what());
  }
  return try_call(call);
}

void HmsClient::call(const std::function<void(hms::ServiceIf&)>& call) {
  if (!try_call(call))
    throw Error(ErrorCode::kUnknownName, "in the metastore '" + uris_ + "': " + what_is_missing_);
}

void HmsClient::fail(const std::string& cause) const {
  throw Error(ErrorCode::kIo, "cannot use the metastore '" + uris_ + "': " + cause);
}

}  // namespace jaldi
