// Writes as many bytes of text as its argument says to standard output. As in natural language, the word of
// rank r comes about 1/r as often as the commonest, and common words are short.

#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr std::size_t kVocabulary = 1'000'000;

std::vector<std::string> make_words(std::mt19937_64& random) {
  std::vector<std::string> words(kVocabulary);
  for (std::size_t rank = 0; rank < kVocabulary; ++rank) {
    const auto spread = static_cast<std::size_t>(std::log2(rank + 2.0) * 0.6) + 2;
    words[rank].resize(1 + spread / 4 + random() % spread);
    for (char& letter : words[rank]) letter = static_cast<char>('a' + random() % 26);
  }
  return words;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: zipf_text BYTES\n", stderr), 1;
  std::mt19937_64 random(1);
  const std::vector<std::string> words = make_words(random);
  std::uniform_real_distribution<double> log_rank(0, std::log(kVocabulary));
  std::string line;
  for (long long left = std::stoll(argv[1]); left > 0; left -= std::ssize(line)) {
    line.clear();
    for (std::size_t count = 5 + random() % 15; count > 0; --count) {
      line += words[static_cast<std::size_t>(std::exp(log_rank(random))) - 1];
      line += count > 1 ? ' ' : '\n';
    }
    if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) return std::perror("zipf_text"), 1;
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
