#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>

namespace jaldi {

/// The client has left, stalled or broken the protocol, or the server is stopping.
class ChannelClosed : public std::runtime_error {
 public:
  ChannelClosed() : std::runtime_error("the connection is closed") {}
};

/// One client's connection, in TLS or not. Its own thread uses it, and its calls throw ChannelClosed.
class ClientChannel {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  virtual ~ClientChannel() = default;

  /// Leaves the next byte to be read.
  virtual char peek(Deadline deadline) = 0;
  /// At least one byte.
  virtual std::string read_some(std::size_t most, Deadline deadline) = 0;
  virtual void write(std::string_view bytes, Deadline deadline) = 0;
  /// For a wait in which nothing is read.
  virtual void check_open() = 0;

  /// Memory grows with the bytes that really come.
  std::string read(std::size_t bytes, Deadline deadline);
};

struct ListenAddress {
  std::string host = "127.0.0.1";
  /// 0 for any that is free.
  std::uint16_t port = 10000;
  /// Files in PEM. Both are empty, or neither.
  std::string tls_certificate;
  std::string tls_key;
};

/// Listens, and gives each connection a thread.
class Listener {
 public:
  static constexpr std::size_t kMostConnections = 512;

  /// Throws kInvalid for an address other than loopback without TLS, and kIo if it cannot be had.
  explicit Listener(const ListenAddress& address);
  ~Listener();

  /// As HOST:PORT.
  [[nodiscard]] std::string address() const;
  /// Returns once it has been stopped and all calls of `serve` have returned.
  void run(const std::function<void(ClientChannel&)>& serve);
  /// Thread-safe.
  void stop();

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace jaldi
