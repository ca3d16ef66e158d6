#include <unistd.h>

#include <cstdlib>

#include "planner/catalog/catalog.h"
#include "tests/planner/session/session_fixture.h"

namespace jaldi::testing {
namespace {

using doctest::Contains;

TEST_CASE_FIXTURE(SessionFixture, "DROP deletes a table's files unless it is external") {
  folder.write("kept/data", "1\n");
  folder.write("purged/data", "1\n");
  run("create table own (a int); create external table kept (a int) location '${root}/kept';"
      "create external table purged (a int) location '${root}/purged' tblproperties "
      "('external.table.purge'='TRUE')");
  CHECK(exists("warehouse/own"));
  run("drop table own; drop table kept purge; drop table purged");
  CHECK_FALSE(exists("warehouse/own"));
  CHECK_FALSE(exists("purged"));
  CHECK(exists("kept/data"));
}

TEST_CASE_FIXTURE(SessionFixture, "DROP DATABASE CASCADE keeps the files of external tables") {
  run("create database d; create table d.own as select 1 a; create external table d.kept as select 1 a;"
      "create database e; create table e.own (a int); drop database d cascade; drop database e cascade");
  CHECK_FALSE(exists("warehouse/d.db/own"));
  CHECK(list_data_files(*files, folder.path() + "/warehouse/d.db/kept").size() == 1);
  CHECK_FALSE(exists("warehouse/e.db"));
}

TEST_CASE_FIXTURE(SessionFixture, "a missing LOCATION is created with a warning") {
  CHECK(run("create external table t (a int) location '${root}/typo'").c_str() == Contains("did not exist"));
  CHECK(run("select count(*) from t") == "0\n");
}

TEST_CASE_FIXTURE(SessionFixture, "a folder that holds another table is neither dropped nor overwritten") {
  run("create table parent as select 1 a; create table child location '${root}/warehouse/parent/_child' as "
      "select 2 a");
  for (const char* sql : {"drop table parent", "insert overwrite table parent values (3)"}) {
    CHECK(error_of(sql).c_str() == Contains("which holds table 'default.child'"));
  }
  CHECK(run("select * from parent; select * from child") == "1\n2\n");
  CHECK(run("drop table child; drop table parent; show tables").empty());
}

TEST_CASE_FIXTURE(SessionFixture, "the warehouse is guarded, also behind a link") {
  run("create table t as select 1 a");
  REQUIRE(symlink(folder.path().c_str(), (folder.path() + "/link").c_str()) == 0);
  for (const std::string location : {"warehouse", "warehouse/t/../..", "link/warehouse"}) {
    const std::string definition = " table top (a int) location '${root}/" + location + "'";
    CHECK(error_of("create" + definition).c_str() == Contains("which holds the warehouse"));
    CHECK(error_of("create external" + definition + "; insert overwrite table top values (2)").c_str() ==
          Contains("which holds the warehouse"));
    run("drop table top");
  }
  CHECK(run("select * from t") == "1\n");
}

TEST_CASE_FIXTURE(SessionFixture, "the home folder is guarded") {
  folder.write("home/user/notes", "1\n");
  run("create table t (a int) location '${root}/home'");
  const std::string real_home = std::getenv("HOME") ? std::getenv("HOME") : "";
  setenv("HOME", (folder.path() + "/home/user").c_str(), 1);
  const std::string error = error_of("drop table t");
  setenv("HOME", real_home.c_str(), 1);
  CHECK(error.c_str() == Contains("which holds the home folder"));
  CHECK(exists("home/user/notes"));
}

TEST_CASE_FIXTURE(SessionFixture, "names and partition values cannot leave their folder") {
  for (const char* sql :
       {"create table `../t` (a int)", "create table `..` (a int)", "create database `../b`"}) {
    CHECK(error_of(sql).c_str() == Contains("name has 1 to 250 bytes"));
  }
  run("create table t (a int) partitioned by (p string); insert into t partition (p='../../x') values (1)");
  CHECK(exists("warehouse/t/p=..%2F..%2Fx"));
}

TEST_CASE_FIXTURE(SessionFixture, "CREATE TABLE AS leaves nothing when it fails, and adopts no files") {
  CHECK(error_of("create table t as select (select 1 union all select 2) a") != "");
  CHECK(run("show tables").empty());
  CHECK_FALSE(exists("warehouse/t"));
  folder.write("warehouse/t/old", "5\n");
  CHECK(error_of("create table t as select 1 a").c_str() == Contains("already holds files"));
}

TEST_CASE_FIXTURE(SessionFixture, "MSCK REPAIR finds partitions, and says what it skips") {
  for (const char* name : {"p=a%2Fb/n=1/f", "p=c/n=__HIVE_DEFAULT_PARTITION__/f", "p=c/junk/f", "_SUCCESS"}) {
    folder.write(std::string("logs/") + name, "1\n");
  }
  run("create external table t (a int) partitioned by (p string, n int) location '${root}/logs'");
  CHECK(run("select * from t").empty());
  CHECK(run("msck repair table t").c_str() == Contains("logs/p=c/junk'\n"));
  CHECK(run("select * from t order by p") == "1,a/b,1\n1,c,NULL\n");
}

TEST_CASE_FIXTURE(SessionFixture, "a partition with its own LOCATION is read and written there") {
  folder.write("elsewhere/f", "1\n");
  run("create table t (a int) partitioned by (p int); alter table t add partition (p=1) location "
      "'${root}/elsewhere'");
  CHECK(run("insert into t partition (p=1) values (2); select * from t order by a") == "1,1\n2,1\n");
  CHECK(run("insert overwrite table t partition (p=1) values (3); select * from t") == "3,1\n");
  CHECK_FALSE(exists("warehouse/t/p=1"));
  CHECK(run("insert into t values (4, 1); select * from t order by a") == "3,1\n4,1\n");
  CHECK_FALSE(exists("warehouse/t/p=1"));
}

TEST_CASE_FIXTURE(SessionFixture, "files are queried by path, with partition types inferred") {
  for (const std::string format : {"parquet", "orc"}) {
    run("create table " + format + "_t partitioned by (n, day, code) stored as " + format +
        " as select * from (values (1, 9, '2024-01-31', '007'), (2, 10, '2024-02-01', '8')) v (a, n, day, "
        "code)");
    const std::string path = format + ".`${root}/warehouse/" + format + "_t";
    CHECK(run("select f.* from " + path + "` f order by n") == "1,9,2024-01-31,007\n2,10,2024-02-01,8\n");
    CHECK(run("select * from " + path + "/n=9/day=2024-01-31/code=007`") == "1\n");
  }
  CHECK(run("create view v as select * from orc.`${root}/warehouse/orc_t`; describe v") ==
        "a,int,\nn,int,\nday,date,\ncode,string,\n");
  CHECK(error_of("select * from orc.`${root}/missing`").starts_with("job.hql:1:15: "));
}

}  // namespace
}  // namespace jaldi::testing
