#include "operators/formats/codecs/stream_codec.h"

#include "tests/support/rows.h"

namespace jaldi::testing {
namespace {

std::string deflated_by_zlib(std::string_view text, StreamCodec codec) {
  std::string member;
  make_stream_deflater(codec)->write(text, /*are_last=*/true,
                                     [&](std::string_view bytes) { member += bytes; });
  if (codec != StreamCodec::kGzip) return member;
  // An extra field of two bytes, and a file name.
  member[3] = 0x0C;
  return member.insert(10, std::string("\2\0xyname\0", 9));
}

TEST_CASE("gzip and zlib members inflate however their bytes are cut") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    std::string expected, stream;
    for (std::size_t members = 1 + random() % 4; members > 0; --members) {
      std::string text(random() % 300, ' ');
      for (char& byte : text) byte = "aab\n"[random() % 4];
      expected += text;
      stream += deflated_by_zlib(text, random() % 2 == 0 ? StreamCodec::kGzip : StreamCodec::kZlib);
    }
    const auto inflater = make_stream_inflater(StreamCodec::kGzip);
    const std::size_t most = std::array{1, 7, 1000}[random() % 3];
    std::string inflated;
    auto state = StreamInflater::State::kWithinMember;
    for (std::size_t at = 0, steps = 0; at < stream.size() || state != StreamInflater::State::kAfterMember;) {
      const std::string piece = stream.substr(at, 1 + random() % most);
      std::string room(1 + random() % 400, ' ');
      std::string_view input = piece;
      std::span<char> output = room;
      state = inflater->inflate(input, output);
      REQUIRE((state != StreamInflater::State::kDamaged && ++steps < 10'000));
      at += piece.size() - input.size();
      inflated.append(room, 0, room.size() - output.size());
    }
    REQUIRE(inflated == expected);
  }
}

}  // namespace
}  // namespace jaldi::testing
