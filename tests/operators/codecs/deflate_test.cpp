#include "operators/formats/codecs/deflate.h"

#include <doctest/doctest.h>
#include <zlib.h>

#include <cstdlib>
#include <random>
#include <vector>

#include "operators/formats/codecs/lzo.h"

namespace jaldi {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Random = std::mt19937_64;

/// Skewed literals, with matches at every distance and of every length.
Bytes random_text(Random& random) {
  Bytes text;
  const std::size_t size = random() % (random() % 4 == 0 ? 300 : 40'000);
  const std::size_t match_odds = 3 << random() % 6;
  std::geometric_distribution<int> literal(0.5 / static_cast<double>(1 + random() % 40));
  while (text.size() < size) {
    if (text.empty() || random() % match_odds != 0) {
      text.push_back(literal(random));
      continue;
    }
    const std::size_t distance = 1 + random() % std::min<std::size_t>(text.size(), 1 << random() % 20);
    for (std::size_t left = 3 + random() % (random() % 50 == 0 ? 400 : 10); left > 0; --left)
      text.push_back(text[text.size() - distance]);
  }
  return text;
}

Bytes deflate_with_zlib(Bytes text, Random& random) {
  z_stream stream{};
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  REQUIRE(deflateInit2(&stream, below(10), Z_DEFLATED, -15, 1 + below(9), below(Z_FIXED + 1)) == Z_OK);
  Bytes deflated(2 * text.size() + 100);
  stream.next_in = text.data();
  stream.next_out = deflated.data();
  stream.avail_out = deflated.size();
  for (const int flush : {below(2) == 0 ? Z_NO_FLUSH : Z_SYNC_FLUSH, Z_FINISH}) {
    stream.avail_in = flush == Z_FINISH ? text.size() - stream.total_in : text.size() / 2;
    deflate(&stream, flush);
  }
  deflateEnd(&stream);
  return {deflated.data(), stream.next_out};
}

/// Notes the blocks that it is given, and inflates them with zlib.
struct Zlib final : Decompressor {
  bool inflate_within(std::span<CompressedBlock> blocks) override {
    for (CompressedBlock& block : blocks) {
      ++calls;
      std::uint8_t none = 0;
      z_stream stream{.next_in = const_cast<std::uint8_t*>(block.input.data()),
                      .avail_in = static_cast<uInt>(block.input.size()),
                      .next_out = block.output.empty() ? &none : block.output.data(),
                      .avail_out = static_cast<uInt>(block.output.size())};
      inflateInit2(&stream, -15);
      const int result = ::inflate(&stream, Z_FINISH);
      inflateEnd(&stream);
      if (result != Z_STREAM_END) return false;
      block.output = block.output.first(stream.total_out);
    }
    return true;
  }

  std::size_t calls = 0;
};

TEST_CASE("DEFLATE in lanes gives what zlib gives, also for damaged blocks") {
  const char* wanted = std::getenv("JALDI_RANDOM_ORC_FILES");
  auto fallback = std::make_unique<Zlib>();
  const Zlib& counted = *fallback;
  const auto own = make_deflate_decompressor(std::move(fallback));
  std::size_t blocks_seen = 0;
  for (std::uint64_t seed = 0; seed < (wanted ? std::stoull(wanted) : 40); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    std::vector<Bytes> texts(3 + random() % 4);
    std::vector<Bytes> inputs;
    for (Bytes& text : texts) inputs.push_back(deflate_with_zlib(text = random_text(random), random));
    for (int round = 0; round < 6; ++round, blocks_seen += texts.size()) {
      std::vector<Bytes> damaged = inputs;
      Bytes& victim = damaged[random() % damaged.size()];
      if (round == 1) victim = Bytes(victim.begin(), victim.end() - 1 - std::ssize(victim) / 3);
      if (round > 2)
        victim[random() % std::min<std::size_t>(victim.size(), 4 << round * 2)] ^= 1 << random() % 8;
      std::vector<Bytes> rooms;
      std::vector<CompressedBlock> ours;
      std::vector<CompressedBlock> theirs;
      for (std::size_t i = 0; i < texts.size(); ++i) {
        const std::size_t room =
            round == 2 && i == 1 ? texts[i].size() / 2 : texts[i].size() + random() % 2 * 100;
        ours.push_back({damaged[i], rooms.emplace_back(room)});
        theirs.push_back({damaged[i], rooms.emplace_back(room)});
      }
      const bool is_sound = Zlib().inflate_within(theirs);
      REQUIRE((is_sound || round > 0));
      REQUIRE(own->inflate_within(ours) == is_sound);
      for (std::size_t i = 0; is_sound && i < texts.size(); ++i)
        REQUIRE(std::ranges::equal(ours[i].output, theirs[i].output));
    }
  }
  CHECK(counted.calls < blocks_seen / 2);
}

TEST_CASE("LZO inflates literals and copies, and refuses a block that is cut short") {
  // Five literals; 4 bytes from 5 back and one literal; 2 bytes from 1 back; 36 from 3 back; the end mark.
  const Bytes block{22, 'a', 'b', 'c', 'd', 'e', 0x71, 0, 'x', 0, 0, 0x20, 3, 8, 0, 0x11, 0, 0};
  Bytes room(100);
  const std::string expected = "abcdeabcdxxx" + std::string(36, 'x');
  REQUIRE(inflate_lzo({block, room}) == std::ssize(expected));
  CHECK(std::equal(expected.begin(), expected.end(), room.begin()));
  CHECK(inflate_lzo({block, std::span(room).first(expected.size() - 1)}) < 0);
  for (std::size_t size = 1; size < block.size(); ++size)
    CHECK(inflate_lzo({std::span(block).first(size), room}) < 0);
}

}  // namespace
}  // namespace jaldi
