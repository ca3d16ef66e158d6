#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "tools/api/rows/batch_data.h"
#include "tools/python/native/capsules.h"
#include "tools/python/native/runs.h"
#include "tools/python/native/values.h"

namespace jaldi::python {
namespace {

/// A Session that Python's threads cannot misuse. Its methods need the GIL.
class GuardedSession {
 public:
  explicit GuardedSession(const api::Properties& settings) : open_(std::make_shared<Open>(settings)) {}
  GuardedSession(const GuardedSession&) = delete;
  ~GuardedSession() { close(); }

  /// Calls `action(session)` without the GIL.
  template <typename Action>
  auto use(Action action) {
    if (!open_) throw api::Error(api::ErrorCode::kInvalid, "the connection is closed");
    return without_gil([&, open = open_] {
      if (open->is_in_use.exchange(true))
        throw api::Error(api::ErrorCode::kInvalid, "another thread is using the connection");
      const std::shared_ptr<void> guard(nullptr, [&](void*) { open->is_in_use = false; });
      return action(open->session);
    });
  }

  void cancel() {
    if (open_) without_gil([open = open_] { open->session.cancel(); });
  }

  void close() {
    without_gil([open = std::exchange(open_, nullptr)]() mutable {
      if (!open) return;
      open->session.cancel();
      // So that no callback runs after this, when the interpreter may be gone.
      if (!open->is_in_use.exchange(true)) open->session.wait_until_free();
      open.reset();
    });
  }

 private:
  struct Open {
    explicit Open(const api::Properties& settings) : session(settings) {}
    api::Session session;
    std::atomic<bool> is_in_use = false;
  };

  std::shared_ptr<Open> open_;
};

/// A method of the Session as one of the GuardedSession.
template <typename Result, typename... Parameters>
auto guarded(Result (api::Session::*method)(Parameters...)) {
  return [method](GuardedSession& self, Parameters... arguments) {
    return self.use([&](api::Session& session) { return (session.*method)(arguments...); });
  };
}

api::Batch one_column(Column column) {
  const std::size_t rows = column.size();
  return public_batch(std::make_shared<const Schema>(Schema{{"value", column.type()}}), {{column}, rows});
}

template <typename Start>
std::unique_ptr<InterruptibleRun> started(GuardedSession& self, Start start) {
  return std::make_unique<InterruptibleRun>(self.use(start));
}

std::unique_ptr<InterruptibleRun> start_for_each(GuardedSession& self, const std::string& script,
                                                 const std::vector<std::vector<nb::object>>& rows) {
  std::vector<api::Parameters> values;
  for (const auto& row : rows) {
    api::Parameters& own = values.emplace_back();
    for (const nb::object& value : row) own.emplace_back(one_column(value_from_python(value)));
  }
  return started(self, [&](api::Session& session) { return session.start_for_each(script, values); });
}

/// `compute` gives a list of values, or an Arrow batch of one column.
void register_function(GuardedSession& self, const std::string& name, nb::object compute,
                       api::Function::Kind kind, const std::optional<api::Names>& parameters,
                       const std::string& result, bool deterministic, bool takes_nulls,
                       const std::string& help) {
  const Type declared = parse_type(result);
  const auto call = [compute = share(std::move(compute)), type = kind == api::Function::Kind::kTable
                                                                     ? Type::array(declared)
                                                                     : declared](const api::Batch& rows) {
    return with_gil([&] {
      const nb::object results = (*compute)(api::Batch(rows));
      if (nb::isinstance<nb::list>(results)) return one_column(column_from_python(results, type));
      const nb::object capsules = results.attr("__arrow_c_array__")();
      return api::Batch::from_arrow(from_capsule<ArrowArray>(capsules[1]).get(),
                                    from_capsule<ArrowSchema>(capsules[0]).get());
    });
  };
  self.use([&](api::Session& session) {
    session.register_function({name, parameters, result, call, kind, deterministic, takes_nulls, help});
  });
}

}  // namespace

void bind_sessions(nb::module_& module) {
  nb::enum_<api::Function::Kind>(module, "FunctionKind")
      .value("SCALAR", api::Function::Kind::kScalar)
      .value("TABLE", api::Function::Kind::kTable)
      .value("AGGREGATE", api::Function::Kind::kAggregate);

  nb::class_<GuardedSession>(module, "Session")
      .def(nb::init<const api::Properties&>())
      .def("close", &GuardedSession::close)
      .def("cancel", &GuardedSession::cancel)
      .def("set", guarded(&api::Session::set))
      .def("set_variable", guarded(&api::Session::set_variable))
      .def("start_script",
           [](GuardedSession& self, const std::string& script, const std::string& name) {
             return started(self, [&](api::Session& session) { return session.start_sql(script, name); });
           })
      .def("start_for_each", &start_for_each)
      .def("start_dag",
           [](GuardedSession& self, const api::Dag& dag) {
             return started(self, [copy = dag](api::Session& session) { return session.start(copy); });
           })
      .def("dot", guarded(&api::Session::dot))
      .def("statement_dot", guarded(&api::Session::statement_dot))
      .def("dag_file", guarded(&api::Session::dag_file))
      .def("load", guarded(&api::Session::load))
      .def("register_processor", guarded(&api::Session::register_processor))
      .def("register_function", &register_function, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg())
      .def("register_table",
           [](GuardedSession& self, const std::string& name, nb::handle data) {
             ArrowHandle<ArrowArrayStream> stream = stream_of(data);
             self.use([&](api::Session& session) { session.register_table(name, stream.get()); });
           })
      .def("unregister_table", guarded(&api::Session::unregister_table));
}

}  // namespace jaldi::python
