#include <absl/strings/str_split.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <boost/endian/conversion.hpp>

#include "engine/display_text.h"
#include "runtime/setting_names.h"
#include "tools/server/call_handler.h"
#include "tools/server/connections.h"

// In the SASL exchange each message is a status byte and a frame. After it, each call and answer is one
// frame.

namespace jaldi {
namespace {

using apache::thrift::protocol::TBinaryProtocol;
using apache::thrift::transport::TMemoryBuffer;

constexpr char kSaslOk = 2;
constexpr char kSaslBad = 3;
constexpr char kSaslComplete = 5;
constexpr std::size_t kMostLoginBytes = 4096;
/// As in Hive.
constexpr std::size_t kMostCallBytes = 100 << 20;
constexpr int kMostListEntries = 10'000;

std::string read_frame(ClientChannel& channel, std::size_t most_bytes, ClientChannel::Deadline deadline) {
  const std::size_t size =
      boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(channel.read(4, deadline).data()));
  if (size > most_bytes) throw ChannelClosed();
  return channel.read(size, deadline);
}

std::string framed(std::string_view bytes) {
  std::string frame(4, '\0');
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(frame.data()), bytes.size());
  return frame.append(bytes);
}

/// Returns the user's name.
std::string log_in(ClientChannel& channel, const Password& password, ClientChannel::Deadline deadline) {
  const auto require = [&](bool holds, const char* otherwise) {
    if (holds) return;
    channel.write(kSaslBad + framed(otherwise), deadline);
    throw ChannelClosed();
  };
  channel.read(1, deadline);
  const bool is_plain = read_frame(channel, kMostLoginBytes, deadline) == "PLAIN";
  // Closing with that unread would reset the connection before the client has seen why.
  const char status = channel.read(1, deadline)[0];
  const std::vector<std::string> parts = absl::StrSplit(read_frame(channel, kMostLoginBytes, deadline), '\0');
  require(is_plain, "Unsupported mechanism: jaldi takes a password, by SASL PLAIN");
  require((status == kSaslOk || status == kSaslComplete) && parts.size() == 3 && password.accepts(parts[2]),
          "Error validating the login: the password is wrong");
  channel.write(kSaslComplete + framed(""), deadline);
  return parts[1].empty() ? "anonymous" : valid_utf8(parts[1]);
}

}  // namespace

void serve_thrift(ClientChannel& channel, ServerState& server, ClientChannel::Deadline login_deadline) {
  hs2::CallsProcessor processor(
      make_call_handler(server, channel, log_in(channel, server.password, login_deadline)));
  const auto after = [&](Setting<std::int64_t> seconds) {
    return std::chrono::steady_clock::now() + server.seconds(seconds);
  };
  while (true) {
    channel.peek(after(settings::kServerIdleTimeout));
    std::string call = read_frame(channel, kMostCallBytes, after(settings::kServerStallTimeout));
    const auto input =
        std::make_shared<TMemoryBuffer>(reinterpret_cast<std::uint8_t*>(call.data()), call.size());
    const auto output = std::make_shared<TMemoryBuffer>();
    // No length inside a frame gets more memory than the frame has bytes for.
    const auto reader =
        std::make_shared<TBinaryProtocol>(input, std::max<int>(std::ssize(call), 1), kMostListEntries,
                                          /*strict_read=*/true, /*strict_write=*/true);
    if (!processor.process(reader, std::make_shared<TBinaryProtocol>(output), nullptr)) return;
    channel.write(framed(output->getBufferAsString()), after(settings::kServerStallTimeout));
  }
}

}  // namespace jaldi
