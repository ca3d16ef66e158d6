#include "tools/server/client_channel.h"

#include <netinet/tcp.h>
#include <poll.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <list>
#include <optional>
#include <sstream>
#include <thread>

#include "runtime/error.h"

namespace jaldi {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr auto kStopCheckInterval = 200ms;
constexpr auto kHandshakeTime = 10s;

class SocketChannel final : public ClientChannel {
 public:
  tcp::socket& socket() { return socket_; }

  void start(asio::ssl::context* tls, std::stop_token stop) {
    stop_ = std::move(stop);
    // A machine that has vanished is noticed within two minutes.
    const auto set = [&](int level, int option, int value) {
      setsockopt(socket_.native_handle(), level, option, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 60);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set(IPPROTO_TCP, TCP_KEEPCNT, 6);
    if (!tls) return;
    tls_.emplace(socket_, *tls);
    complete(std::chrono::steady_clock::now() + kHandshakeTime, [&](auto done) {
      tls_->async_handshake(asio::ssl::stream_base::server, [done](error_code error) { done(error, 0); });
    });
  }

  char peek(Deadline deadline) override {
    if (!unread_.empty()) return unread_.front();
    const auto room = asio::buffer(received_);
    const std::size_t count = complete(deadline, [&](auto done) {
      tls_ ? tls_->async_read_some(room, done) : socket_.async_read_some(room, done);
    });
    unread_ = {received_.data(), count};
    return peek(deadline);
  }

  std::string read_some(std::size_t most, Deadline deadline) override {
    peek(deadline);
    std::string some(unread_.substr(0, most));
    unread_.remove_prefix(some.size());
    return some;
  }

  void write(std::string_view bytes, Deadline deadline) override {
    complete(deadline, [&](auto done) {
      tls_ ? asio::async_write(*tls_, asio::buffer(bytes), done)
           : asio::async_write(socket_, asio::buffer(bytes), done);
    });
  }

  void check_open() override {
    pollfd hang_up{.fd = socket_.native_handle(), .events = POLLRDHUP};
    if (stop_.stop_requested() || poll(&hang_up, 1, 0) > 0) throw ChannelClosed();
  }

 private:
  /// Starts an operation, and waits for it.
  template <typename Start>
  std::size_t complete(Deadline deadline, Start start) {
    std::optional<std::pair<error_code, std::size_t>> outcome;
    start([&outcome](error_code error, std::size_t count) { outcome = {error, count}; });
    io_.restart();
    while (!outcome) {
      if (error_code ignored; stop_.stop_requested() || std::chrono::steady_clock::now() > deadline)
        socket_.close(ignored);
      io_.run_for(kStopCheckInterval);
    }
    if (outcome->first) throw ChannelClosed();
    return outcome->second;
  }

  asio::io_context io_{1};
  tcp::socket socket_{io_};
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  std::stop_token stop_;
  std::array<char, 16 << 10> received_{};
  std::string_view unread_;
};

asio::ssl::context make_tls(const ListenAddress& address) {
  asio::ssl::context tls(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  // Or OpenSSL would ask the terminal.
  tls.set_password_callback([](auto, auto) { return std::string(); });
  error_code error;
  tls.use_certificate_chain_file(address.tls_certificate, error);
  if (error)
    throw Error(ErrorCode::kFile, address.tls_certificate + ": no certificate in PEM: " + error.message());
  tls.use_private_key_file(address.tls_key, asio::ssl::context::pem, error);
  if (error) {
    throw Error(ErrorCode::kFile,
                address.tls_key + ": not that certificate's key, in PEM and unencrypted: " + error.message());
  }
  return tls;
}

}  // namespace

std::string ClientChannel::read(std::size_t bytes, Deadline deadline) {
  std::string all;
  while (all.size() < bytes) all += read_some(bytes - all.size(), deadline);
  return all;
}

struct Listener::Sockets {
  struct Connection {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  /// Null after stop().
  std::unique_ptr<SocketChannel> accept() {
    auto channel = std::make_unique<SocketChannel>();
    std::optional<error_code> outcome;
    acceptor.async_accept(channel->socket(), [&](error_code error) { outcome = error; });
    io.restart();
    while (!outcome) {
      if (is_stopping) acceptor.close();
      io.run_for(kStopCheckInterval);
    }
    if (is_stopping) return nullptr;
    if (*outcome) throw boost::system::system_error(*outcome);
    fcntl(channel->socket().native_handle(), F_SETFD, FD_CLOEXEC);
    return channel;
  }

  void start(std::unique_ptr<SocketChannel> accepted, const std::function<void(ClientChannel&)>& serve) {
    std::list<Connection> added(1);
    added.back().thread = std::jthread([&, &has_ended = added.back().has_ended,
                                        channel = std::move(accepted)](std::stop_token stop) mutable {
      try {
        channel->start(tls ? &*tls : nullptr, std::move(stop));
        serve(*channel);
      } catch (const std::exception&) {
        // There is nobody left to tell.
      }
      channel.reset();
      has_ended = true;
    });
    connections.splice(connections.end(), added);
  }

  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  std::optional<asio::ssl::context> tls;
  std::atomic<bool> is_stopping = false;
  std::list<Connection> connections;
};

Listener::Listener(const ListenAddress& address) : sockets_(std::make_unique<Sockets>()) {
  if (!address.tls_certificate.empty()) sockets_->tls = make_tls(address);
  try {
    const tcp::endpoint endpoint =
        *tcp::resolver(sockets_->io)
             .resolve(address.host, std::to_string(address.port), tcp::resolver::passive)
             .begin();
    if (!endpoint.address().is_loopback() && !sockets_->tls) {
      throw Error(ErrorCode::kInvalid, "other machines can reach " + address.host + ", so it needs TLS", {},
                  "give --tls-certificate and --tls-key");
    }
    sockets_->acceptor = tcp::acceptor(sockets_->io, endpoint);
    fcntl(sockets_->acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  } catch (const boost::system::system_error& error) {
    throw Error(ErrorCode::kIo, "cannot listen on " + address.host + ":" + std::to_string(address.port) +
                                    ": " + error.code().message());
  }
}

Listener::~Listener() = default;

std::string Listener::address() const {
  return (std::ostringstream() << sockets_->acceptor.local_endpoint()).str();
}

void Listener::run(const std::function<void(ClientChannel&)>& serve) {
  auto& connections = sockets_->connections;
  while (!sockets_->is_stopping) {
    try {
      std::unique_ptr<SocketChannel> channel = sockets_->accept();
      connections.remove_if(
          [](const Sockets::Connection& connection) { return connection.has_ended.load(); });
      if (channel && connections.size() < kMostConnections) sockets_->start(std::move(channel), serve);
    } catch (const std::exception&) {
      // Descriptors or threads have run out, until some connection ends.
      std::this_thread::sleep_for(kStopCheckInterval);
    }
  }
  for (Sockets::Connection& connection : connections) connection.thread.request_stop();
  connections.clear();
}

void Listener::stop() { sockets_->is_stopping = true; }

}  // namespace jaldi
