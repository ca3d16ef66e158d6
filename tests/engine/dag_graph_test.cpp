#include "engine/dag_graph.h"

#include <google/protobuf/text_format.h>

#include "tests/engine/test_dag.h"

namespace jaldi::testing {
namespace {

proto::Dag parse(const std::string& text) {
  proto::Dag dag;
  REQUIRE(google::protobuf::TextFormat::ParseFromString(text, &dag));
  return dag;
}

/// Such as "edge 0.to: message".
std::string fault_of(const std::string& text) {
  try {
    const DagGraph graph(parse(text));
  } catch (const DagError& error) {
    const auto& [part, index, field] = error.place();
    if (part == DagError::Part::kDag) return error.what();
    return (part == DagError::Part::kEdge ? "edge " : "vertex ") + std::to_string(index) + "." + field +
           ": " + error.what();
  }
  return "";
}

const std::string kAbc = "vertices {name: 'a'} vertices {name: 'b'} vertices {name: 'c'}";

std::string edge(const std::string& from, const std::string& to,
                 const std::string& rest = "kind: BROADCAST") {
  return " edges {from: '" + from + "' to: '" + to + "' " + rest + "}";
}

TEST_CASE("a DAG's faults are named and placed") {
  CHECK(fault_of("") == "the DAG has no vertices");
  CHECK(fault_of("vertices {}") == "vertex 0.: a vertex needs a name");
  CHECK(fault_of(kAbc + "vertices {name: 'b'}") == "vertex 3.name: two vertices are named 'b'");
  CHECK(fault_of("vertices {name: 'a' tasks: 1000001}").starts_with("vertex 0.tasks:"));
  CHECK(fault_of(kAbc + edge("a", "d")) == "edge 0.to: unknown vertex 'd' in the edge from 'a' to 'd'");
  CHECK(fault_of(kAbc + edge("a", "b", "")) == "edge 0.kind: the edge from 'a' to 'b' needs a kind");
  CHECK(fault_of(kAbc + edge("a", "b") + edge("a", "b")) ==
        "edge 1.: the edge from 'a' to 'b' appears twice");
  CHECK(
      fault_of(kAbc + edge("a", "b", "kind: BROADCAST keys: 0")).ends_with("neither keys nor a partitioner"));
  CHECK(fault_of(kAbc + edge("a", "a")) == "edge 0.: the edges form a cycle: 'a' -> 'a'");
  CHECK(fault_of(kAbc + edge("a", "b") + edge("b", "c") + edge("c", "a")) ==
        "edge 0.: the edges form a cycle: 'a' -> 'b' -> 'c' -> 'a'");
  CHECK(fault_of(kAbc).empty());
}

TEST_CASE("task counts that cannot agree are refused") {
  const std::string one_to_one = "kind: ONE_TO_ONE";
  const std::string shuffle = "kind: SCATTER_GATHER";
  CHECK(fault_of(kAbc + "vertices {name: 'd' tasks: 2}" + edge("a", "d", one_to_one)) ==
        "edge 0.kind: the edge from 'a' to 'd' is ONE_TO_ONE, but 'a' has 1 task and 'd' has 2 tasks");
  CHECK(fault_of(kAbc + edge("a", "b", shuffle) + edge("a", "c", one_to_one) + edge("b", "c", one_to_one))
            .starts_with("edge 2.kind:"));
  CHECK(fault_of(kAbc + edge("a", "b", shuffle + " partitioner {name: 'p'}"))
            .ends_with("'b' needs a fixed number of tasks"));
}

TEST_CASE("vertices are ordered after their producers, and inherit task counts") {
  const DagGraph graph(
      parse(kAbc + edge("c", "b", "kind: SCATTER_GATHER") + edge("b", "a", "kind: ONE_TO_ONE")));
  CHECK(graph.order() == std::vector<std::size_t>{2, 1, 0});
  CHECK(graph.vertex(2).tasks.fixed == 1);
  CHECK(graph.vertex(1).tasks.chooser == 1);
  CHECK(graph.vertex(0).tasks.chooser == 1);
}

TEST_CASE("an unknown processor is refused before anything runs") {
  TestDag dag;
  dag.vertex("counter", {});
  dag.dag.mutable_vertices(0)->mutable_processor()->set_name("conter");
  const Error error = error_of([&] { DagRun(dag.dag, dag.registry, resources_with(1)); });
  CHECK(error.what() == std::string("unknown processor 'conter' in vertex 'counter'"));
  CHECK(error.hint() == "did you mean 'counter'?");
}

}  // namespace
}  // namespace jaldi::testing
