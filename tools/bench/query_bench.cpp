// Prints the median seconds of a query through the C++ API. Its arguments: a warehouse, a count of runs, the
// query.

#include <jaldi/jaldi.h>

#include <algorithm>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("expected a warehouse, a count of runs and a query");
  jaldi::Session session(jaldi::Properties{{"hive.metastore.warehouse.dir", argv[1]}});
  std::vector<std::chrono::duration<double>> times(std::stoul(argv[2]));
  for (auto& time : times) {
    const auto start = std::chrono::steady_clock::now();
    session.sql(argv[3]);
    time = std::chrono::steady_clock::now() - start;
  }
  std::ranges::sort(times);
  std::cout << times.at(times.size() / 2).count() << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
