#include "engine/run_report.h"
#include "planner/dag_file/dag_file.pb.h"
#include "runtime/setting_names.h"
#include "tests/planner/session/session_fixture.h"

namespace jaldi::testing {
namespace {

using doctest::Contains;

TEST_CASE_FIXTURE(SessionFixture, "statements that change nothing leave nothing on disk") {
  CHECK(run("select 1; show tables; drop table if exists t; use default") == "1\n");
  CHECK_FALSE(exists("warehouse"));
}

TEST_CASE_FIXTURE(SessionFixture, "an error is placed in the script as it was written") {
  session.set_variable("columns", "1 as one,\n2 as two");
  CHECK(error_of("select 1;\r\n-- note\r\nselect one from (select ${columns}) t where twa > 1;") ==
        "job.hql:3:45: unknown column 'twa'\n"
        "  select one from (select ${columns}) t where twa > 1;\n"
        "                                              ^^^ did you mean 'two'?");
  CHECK(error_of("select 1;\n  select (select 1 union all select 2)").starts_with("job.hql:2:3: "));
  CHECK(error_of("select * from ${missing}").starts_with("job.hql:1:15: variable ${missing} has no value"));
}

TEST_CASE_FIXTURE(SessionFixture, "a listener can let a script go on after an error") {
  struct Forgiving : Transcript {
    void on_schema(const Schema& schema) override { text += schema.front().name + schema.back().name + ":"; }
    void on_end(std::chrono::duration<double> /*elapsed*/) override { text += "ok;"; }
    void on_error(const Error& /*error*/) override { text += "failed;"; }
  } listener;
  session.run_script({"", "select 1 a, 2 a; select x; set a=b"}, listener);
  CHECK(listener.text == "aa_1:1,2\nok;failed;ok;");
}

TEST_CASE_FIXTURE(SessionFixture, "cancelling ends the script but not the session") {
  struct Impatient : Transcript {
    explicit Impatient(Session& session) : session(session) {}
    void on_schema(const Schema& /*schema*/) override { session.cancel(); }
    void on_error(const Error& error) override {
      text += error.code() == ErrorCode::kCancelled ? "cancelled" : "?";
    }
    Session& session;
  } listener(session);
  session.run_script({"", "select 1; select 2"}, listener);
  CHECK(listener.text == "cancelled");
  CHECK(run("select 3") == "3\n");
}

TEST_CASE_FIXTURE(SessionFixture, "a listener gets each DAG's report, with time slices if it asks") {
  struct : StatementListener {
    [[nodiscard]] bool wants_time_slices() const override { return !has_slices.empty(); }
    void on_dag_end(const proto::Dag& /*dag*/, const RunReport& report) override {
      has_slices.push_back(!report.slices.empty());
    }
    std::vector<bool> has_slices;
  } listener;
  session.run_script({"", "select 1; show tables; explain select 1; explain analyze select 2"}, listener);
  CHECK(listener.has_slices == std::vector{false, true});
}

TEST_CASE_FIXTURE(SessionFixture, "a listener hears progress, and ends the run by throwing") {
  struct : StatementListener {
    [[nodiscard]] std::optional<std::chrono::milliseconds> progress_interval() const override {
      return std::chrono::milliseconds(1);
    }
    void on_progress(std::span<const VertexProgress> vertices,
                     std::chrono::nanoseconds /*elapsed*/) override {
      const auto is_done = [](const VertexProgress& vertex) { return vertex.status == VertexStatus::kDone; };
      if (std::ranges::any_of(vertices, is_done)) throw Error(ErrorCode::kLimit, "seen enough");
    }
  } listener;
  std::string endless = "create table t as with d as (select * from (values (0), (1), (2), (3)) v(x)) ";
  endless += "select d.x from d";
  for (int copy = 0; copy < 24; ++copy) endless += ", d d" + std::to_string(copy);
  endless += " where rand() < 0.001";
  CHECK_THROWS_WITH(session.run_script({"", endless}, listener), Contains("seen enough"));
  CHECK_FALSE(session.is_changing_data());
  CHECK_FALSE(exists("warehouse/t"));
}

TEST_CASE_FIXTURE(SessionFixture, "variables have Hive's namespaces") {
  CHECK(run("set hivevar:a = 1 ; set a=2; set system:a=3; set hivevar:b=${a}${hiveconf:a}; set hivevar:a=4;"
            "select '${a} ${hivevar:a} ${hiveconf:a} ${system:a} ${b} ${env:JALDI_NOT_SET}'") ==
        "4 4 2 3 12 ${env:JALDI_NOT_SET}\n");
  CHECK(run("select '${env:PATH}'") == std::string(std::getenv("PATH")) + "\n");
  CHECK(run("set hivevar:b; set nothing") == "hivevar:b=12\nnothing is undefined\n");
  CHECK(run("set hive.variable.substitute=false; select '${a}'") == "${a}\n");
  CHECK(error_of("set a=it's;\nselect 'b';").starts_with("job.hql:1:9: this quote is never closed"));
  CHECK(error_of("set env:a=1").c_str() == Contains("cannot be set"));
}

TEST_CASE_FIXTURE(SessionFixture, "SET checks values, warns of unknown keys and resizes the pool") {
  CHECK(error_of("set jaldi.threads=many").c_str() == Contains("must be a whole number"));
  CHECK(run("set tez.queue.name=etl").empty());
  CHECK(run("set hive.auto.convert.joins=false").c_str() ==
        Contains("did you mean 'hive.auto.convert.join'?"));
  const std::shared_ptr<ThreadPool> pool = session.resources().pool;
  run("set hive.map.aggr=false");
  CHECK(session.resources().pool == pool);
  run("set jaldi.threads=1");
  CHECK(session.resources().pool != pool);
  CHECK(run("reset jaldi.threads; set jaldi.threads; set hive.map.aggr; reset; set hive.map.aggr") ==
        "jaldi.threads=2\nhive.map.aggr=false\nhive.map.aggr=true\n");
}

TEST_CASE_FIXTURE(SessionFixture, "a planned write happens when another session runs it") {
  Transcript transcript;
  const proto::DagFile dag =
      session.plan_script({"",
                           "set hive.map.aggr=false; set password=secret; create database d; use d;"
                           "create table t partitioned by (p) row format delimited fields terminated by "
                           "'\\t' as select 'x' p, 1 a"},
                          transcript);
  CHECK(dag.setting().at("hive.map.aggr") == "false");
  CHECK_FALSE(dag.setting().contains("password"));
  CHECK(run("show tables").empty());

  Session other(settings_for(folder.path() + "/other"));
  other.run_dag(dag, transcript);
  CHECK(run("select * from t; show partitions t") == "1,x\np=x\n");
  CHECK(other.settings().get(settings::kMapAggregation));
  CHECK_FALSE(exists("other"));
  CHECK_THROWS_WITH(other.run_dag(dag, transcript), Contains("already exists"));
  CHECK(run("select count(*) from t") == "1\n");
}

TEST_CASE_FIXTURE(SessionFixture, "a planned query needs no metastore") {
  Transcript transcript;
  const proto::DagFile dag =
      session.plan_script({"", "create table t as select 7 a; select a from t"}, transcript);
  Session(settings_for(folder.path() + "/other")).run_dag(dag, transcript);
  CHECK(transcript.text == "7\n");
  CHECK_FALSE(exists("other"));
  CHECK_THROWS_WITH(session.plan_script({"", "drop table t"}, transcript), Contains("only a query"));
  CHECK(exists("warehouse/t"));
}

TEST_CASE_FIXTURE(SessionFixture, "EXPLAIN has three forms, and runs no write") {
  run("create table t (a int)");
  CHECK(run("explain insert into t values (1)").c_str() == Contains("default.t"));
  CHECK(run("explain dot select * from t").starts_with("digraph"));
  CHECK(run("explain analyze select * from t") != run("explain select * from t"));
  CHECK(error_of("explain analyze insert into t values (1)").c_str() == Contains("not supported"));
  CHECK(run("select count(*) from t") == "0\n");
}

}  // namespace
}  // namespace jaldi::testing
