#pragma once

#include <string>

namespace google::protobuf {
class Message;
}

namespace jaldi {

/// A message in protobuf's text format, laid out for people: what fits on a line is on one.
std::string lay_out_text(const google::protobuf::Message& message);

}  // namespace jaldi
