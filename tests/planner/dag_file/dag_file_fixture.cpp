#include "tests/planner/dag_file/dag_file_fixture.h"

#include "engine/dag_run.h"
#include "operators/pipeline/pipeline.h"
#include "runtime/commit/file_changes.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

Resources two_threads() {
  Settings settings;
  settings.set("jaldi.threads", "2");
  return Resources::from(settings);
}

}  // namespace

DagFileFixture::DagFileFixture() : resources(two_threads()) {}

proto::DagFile DagFileFixture::load(const std::string& content) const {
  return load_dag_file(content, functions, resources);
}

std::string DagFileFixture::render(const std::string& content, PlanFormat format) const {
  return render_plan(load(content), format, functions, resources);
}

Rows DagFileFixture::run(const std::string& content) const {
  std::vector<Batch> batches;
  const TemporaryFolder home;
  Journal journal(*resources.files, home.path());
  FileChanges changes(*resources.files, journal);
  const PipelineHost host{.functions = functions,
                          .on_result = [&](const Batch& batch) { batches.push_back(batch); },
                          .file_changes = &changes};
  Registry registry;
  register_pipeline(registry, host);
  DagRun(lower_dag_file(load(content), functions, resources).dag, registry, resources).run();
  changes.apply();
  journal.mark_committed();
  journal.settle();
  return rows_of(batches);
}

std::string DagFileFixture::fault(const std::string& content) const {
  try {
    std::ignore = load(content);
  } catch (const Error& error) {
    const Span span = error.span().value_or(Span());
    return "[" + content.substr(span.begin, span.end - span.begin) + "] " + error.what();
  }
  return "";
}

std::string table(const std::string& prefix, const std::string& more_steps) {
  return "vertex { name: '" + prefix + "' step { values { column: [{ name: '" + prefix +
         "1' type: 'int' }, { name: '" + prefix +
         "2' type: 'int' }] row { value: [{ sql: '1' }, { sql: '10' }] } "
         "row { value: [{ sql: '2' }, { sql: '20' }] } } } " +
         more_steps + " }\n";
}

std::string edge(const std::string& from, const std::string& to, const std::string& kind) {
  return "edge { from: '" + from + "' to: '" + to + "' kind: " + kind + " }\n";
}

}  // namespace jaldi::testing
