#include <jaldi/jaldi.h>

#include <iostream>

void split(std::string_view line, jaldi::Output<std::string_view>& words) {
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
    end = std::min(line.find(' ', begin), line.size());
    if (end > begin) words.emit(line.substr(begin, end - begin));
  }
}

int main(int argc, char** argv) try {
  const auto words = jaldi::lines(argc > 1 ? argv[1] : "words.txt").flat_map(split, {"word"});

  jaldi::Dag dag("word_count");
  const auto tokenizer = dag.vertex("tokenizer", words.partial_group_by({"word"}, {"count(*) AS n"}));
  const auto summer = dag.vertex("summer", jaldi::read(tokenizer).final_group_by().result());
  dag.connect(tokenizer, summer, jaldi::ScatterGather{.keys = {"word"}});

  std::cout << jaldi::Session().run(dag).text();
} catch (const jaldi::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
