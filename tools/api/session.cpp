#include "jaldi/session.h"

#include "operators/arrow/arrow_import.h"
#include "operators/functions/function_registry.h"
#include "planner/dag_file/explain.h"
#include "planner/sql/script.h"
#include "tools/api/binding.h"
#include "tools/api/errors.h"
#include "tools/api/exchange.h"
#include "tools/api/functions.h"

namespace jaldi::api {

/// What a session shares with its runs.
class Session::State : public std::enable_shared_from_this<State> {
 public:
  explicit State(Settings settings) : session(std::move(settings), functions_with(&code)) {}

  /// Calls `action` once no run needs the session any more.
  template <typename Action>
  decltype(auto) use(const Action& action) {
    if (const auto exchange = current(); exchange && !exchange->let_go()) {
      throw Error(ErrorCode::kInvalid,
                  "the session has a run that was neither read to its end nor cancelled");
    }
    try {
      return action();
    } catch (...) {
      throw code.scope().explain_failure();
    }
  }

  /// Does `work` on a thread of its own.
  Run launch(std::size_t statements, std::function<void(StatementListener&)> work) {
    const auto exchange = std::make_shared<Exchange>(session, statements);
    const auto run = std::make_shared<Run::State>(exchange, [self = shared_from_this(), exchange, work] {
      std::optional<Error> failure;
      try {
        work(*exchange);
      } catch (...) {
        failure = self->code.scope().explain_failure();
        self->code.scope().abort();
      }
      exchange->end(std::move(failure));
    });
    const std::scoped_lock lock(mutex_);
    current_ = exchange;
    return Run(run);
  }

  std::shared_ptr<Exchange> current() {
    const std::scoped_lock lock(mutex_);
    return current_.lock();
  }

  std::string render(const Dag& dag, PlanFormat format) {
    return use([&] {
      const BoundDag bound = bind_dag(dag.data(), BindFor::kLooking, session, code);
      return render_plan(bound.file, format, session.functions(), session.resources());
    });
  }

  Dag load(const SourceText& source) {
    Dag dag;
    code.begin();
    const DagFileOptions options{[&](std::string_view variable) { return session.substitute(variable); }};
    try {
      dag.data().file = load_dag_file(source.text, session.functions(), session.resources(), options);
    } catch (const jaldi::Error& error) {
      throw jaldi::Error(error.code(), render_error(error, source));
    }
    return dag;
  }

 private:
  static FunctionRegistry functions_with(const Extensions* extensions) {
    FunctionRegistry functions = FunctionRegistry::builtin();
    functions.extensions = extensions;
    return functions;
  }

  std::mutex mutex_;
  std::weak_ptr<Exchange> current_;

 public:
  UserCode code;
  jaldi::Session session;
};

Session::Session(const Properties& settings) {
  publicly([&] {
    Settings initial;
    for (const auto& [name, value] : settings) initial.set(name, value);
    state_ = std::make_shared<State>(std::move(initial));
  });
}

void Session::set(const std::string& name, const std::string& value) {
  state_->use([&] { state_->session.set(name, value); });
}

void Session::set_variable(const std::string& name, const std::string& value) {
  state_->use([&] { state_->session.set_variable(name, value); });
}

Run Session::start_sql(std::string script, std::string name) {
  return state_->use([&] {
    state_->code.begin();
    const std::size_t statements = split_statements(script).size();
    return state_->launch(statements,
                          [&session = state_->session, script, name](StatementListener& listener) {
                            session.run_script({name, script}, listener);
                          });
  });
}

Run Session::start_for_each(const std::string& script, const std::vector<Parameters>& rows) {
  return start_sql(publicly([&] {
    std::vector<ParameterRow> literals;
    for (const Parameters& row : rows) literals.push_back(literals_of(row));
    return with_parameters(script, literals);
  }));
}

Run Session::start(const Dag& dag) {
  return state_->use([&] {
    const auto bound = std::make_shared<const BoundDag>(
        bind_dag(dag.data(), BindFor::kRunning, state_->session, state_->code));
    return state_->launch(1, [&session = state_->session, bound](StatementListener& listener) {
      session.run_dag(bound->file, listener);
    });
  });
}

void Session::cancel() {
  if (const auto exchange = state_->current()) exchange->cancel();
}

void Session::wait_until_free() {
  const auto exchange = state_->current();
  while (exchange && !exchange->wait_for(std::chrono::hours(1))) continue;
}

std::vector<Column> Session::check(const Dag& dag) {
  return state_->use([&] {
    return public_columns(bind_dag(dag.data(), BindFor::kRunning, state_->session, state_->code).result);
  });
}

std::string Session::dot(const Dag& dag) { return state_->render(dag, PlanFormat::kDot); }

std::string Session::statement_dot(const std::string& statement) {
  return state_->use([&] {
    if (split_statements(statement).size() != 1)
      throw jaldi::Error(jaldi::ErrorCode::kInvalid, "a plan is of one statement");
    StatementListener silent;
    jaldi::Session& session = state_->session;
    const proto::DagFile dag = session.plan_script({"", statement}, silent);
    return render_plan(dag, PlanFormat::kDot, session.functions(), session.resources());
  });
}

std::string Session::dag_file(const Dag& dag) {
  if (!dag.data().code.steps.empty() || !dag.data().code.partitioners.empty()) {
    throw Error(ErrorCode::kUnsupported, "a DAG file cannot hold C++ code; register that by name");
  }
  return state_->render(dag, PlanFormat::kDag);
}

Dag Session::load(const std::string& path) {
  return state_->use(
      [&] { return state_->load({path, read_whole_file(*state_->session.resources().files, path)}); });
}

Dag Session::parse(std::string_view content) {
  return state_->use([&] { return state_->load({"", content}); });
}

void Session::register_function(const Function& function) {
  state_->use([&] { state_->session.add_function(internal_function(function, state_->code)); });
}

void Session::register_table(const std::string& name, ArrowArrayStream* stream) {
  ArrowHandle taken(stream);
  state_->use([&] {
    ArrowStreamReader reader(std::move(taken));
    const std::size_t batch_rows = state_->session.resources().batch_rows();
    std::vector<jaldi::Batch> batches;
    while (auto batch = reader.next(batch_rows)) batches.push_back(std::move(*batch));
    state_->session.add_rows_as_table(name, reader.schema(), std::move(batches));
  });
}

void Session::unregister_table(const std::string& name) {
  state_->use([&] { state_->session.remove_rows_table(name); });
}

void Session::register_processor(const std::string& name, const Steps& step) {
  register_processor_factory(name, [step](const std::string& /*payload*/) { return step; });
}

void Session::register_processor_factory(const std::string& name, UserCode::StepFactory make) {
  state_->use([&] { state_->code.add(name, std::move(make)); });
}

void Session::register_partitioner(const std::string& name, const Partitioner& partitioner) {
  register_partitioner_factory(name, [partitioner](const std::string& /*payload*/) { return partitioner; });
}

void Session::register_partitioner_factory(const std::string& name, UserCode::PartitionerFactory make) {
  state_->use([&] { state_->code.add(name, std::move(make)); });
}

}  // namespace jaldi::api
