#pragma once

#include <google/protobuf/io/coded_stream.h>

#include "operators/pipeline/pipeline.h"

namespace jaldi {

/// The message in a descriptor's payload. Throws kInvalid if it is not one.
template <typename Message>
Message parse_payload(const std::string& payload) {
  google::protobuf::io::CodedInputStream bytes(reinterpret_cast<const std::uint8_t*>(payload.data()),
                                               static_cast<int>(payload.size()));
  bytes.SetRecursionLimit(kMaxMessageDepth);
  Message message;
  if (!message.ParseFromCodedStream(&bytes)) throw Error(ErrorCode::kInvalid, "the payload is damaged");
  return message;
}

}  // namespace jaldi
