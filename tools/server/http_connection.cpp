#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "runtime/setting_names.h"
#include "tools/server/connections.h"
#include "tools/server/status_page.h"

namespace jaldi {
namespace {

namespace http = boost::beast::http;
using HttpRequest = http::request<http::empty_body>;
using HttpResponse = http::response<http::string_body>;

/// Only its header, of which Beast takes 8 KiB at most.
HttpRequest read_request(ClientChannel& channel, ClientChannel::Deadline deadline) {
  http::request_parser<http::empty_body> parser;
  for (std::string unparsed; !parser.is_header_done();) {
    unparsed += channel.read_some(4096, deadline);
    boost::beast::error_code error;
    unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), error));
    if (error && error != http::error::need_more) throw ChannelClosed();
  }
  return parser.release();
}

bool has_password(const HttpRequest& request, const Password& password) {
  constexpr std::string_view kScheme = "Basic ";
  const std::string_view header = request[http::field::authorization];
  std::string login;
  return absl::StartsWithIgnoreCase(header, kScheme) &&
         absl::Base64Unescape(header.substr(kScheme.size()), &login) &&
         password.accepts(login.substr(login.find(':') + 1));
}

HttpResponse response_of(http::status status, const std::string& type, std::string body) {
  HttpResponse response(status, 11, std::move(body));
  response.set(http::field::content_type, type + "; charset=utf-8");
  response.set(http::field::cache_control, "no-store");
  response.set("Content-Security-Policy", "default-src 'none'; img-src 'self'; style-src 'unsafe-inline'");
  response.set("X-Content-Type-Options", "nosniff");
  if (status == http::status::unauthorized)
    response.set(http::field::www_authenticate, "Basic realm=\"jaldi\"");
  response.keep_alive(false);
  response.prepare_payload();
  return response;
}

HttpResponse respond(const HttpRequest& request, ServerState& server) {
  const auto refusal = [](http::status status, const std::string& text) {
    return response_of(status, "text/plain", text + "\n");
  };
  if (request.method() != http::verb::get)
    return refusal(http::status::method_not_allowed,
                   "This page is only for reading. Clients need transportMode=binary.");
  if (!has_password(request, server.password))
    return refusal(http::status::unauthorized, "Give any name, and the server's password.");
  try {
    const std::optional<StatusPage> page = status_page(request.target(), server);
    return page ? response_of(http::status::ok, page->type, page->content)
                : refusal(http::status::not_found,
                          "There is no such page, or its query is no longer among the latest.");
  } catch (const Error& error) {
    return refusal(http::status::internal_server_error, error.what());
  }
}

}  // namespace

void serve_http(ClientChannel& channel, ServerState& server, ClientChannel::Deadline login_deadline) {
  std::ostringstream bytes;
  bytes << respond(read_request(channel, login_deadline), server);
  channel.write(bytes.view(),
                std::chrono::steady_clock::now() + server.seconds(settings::kServerStallTimeout));
}

}  // namespace jaldi
