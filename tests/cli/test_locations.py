"""Tables behind mapped URIs, and on an S3 server that the test starts."""

import os
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
from jaldi_case import NUMBERS, PATIENCE, JaldiCase, cross_product


class LocationCases:
    """For any store. ${root} is an empty folder of it; `files` and `place` reach that another way."""

    def sql(self, script):
        return self.output("-S", *self.flags, "-e", script).splitlines()

    def names(self, folder):
        selector = pa.fs.FileSelector(f"{self.place}/{folder}", recursive=True, allow_not_found=True)
        found = self.files.get_file_info(selector)
        return sorted(entry.path.removeprefix(selector.base_dir + "/") for entry in found if entry.is_file)

    def test_a_partitioned_table_from_creation_to_drop(self):
        self.sql("""
            CREATE DATABASE d LOCATION '${root}/d';
            CREATE TABLE d.t (a INT) PARTITIONED BY (p STRING) STORED AS PARQUET;
            INSERT INTO d.t PARTITION (p) VALUES (1, 'x'), (2, 'y z/#');
            INSERT INTO d.t PARTITION (p = 'x') VALUES (3);
            INSERT OVERWRITE TABLE d.t PARTITION (p) SELECT a * 10, p FROM d.t WHERE p <> 'x'""")
        rows = ["1\tx", "3\tx", "20\ty z/#"]
        self.assertEqual(self.sql("SELECT * FROM d.t ORDER BY a"), rows)
        self.assertEqual(self.sql("SELECT * FROM parquet.`${root}/d/t` ORDER BY a"), rows)
        self.assertEqual(self.names("d/t"), ["p=x/000000_0", "p=x/000000_0_copy_1", "p=y z%2F%23/000000_0"])
        with self.files.open_input_file(f"{self.place}/d/t/p=x/000000_0") as file:
            self.assertEqual(pq.ParquetFile(file).read()["a"].to_pylist(), [1])
        external = """
            CREATE EXTERNAL TABLE e (a INT) PARTITIONED BY (p STRING)
            STORED AS PARQUET LOCATION '${root}/d/t/';
            MSCK REPAIR TABLE e; SELECT * FROM e ORDER BY a; DROP TABLE e"""
        self.assertEqual(self.sql(external)[-3:], rows)
        self.sql("DROP TABLE d.t")
        self.assertEqual(self.names("d"), [])

    def test_folders_follow_their_tables_and_partitions(self):
        script = """
            CREATE DATABASE d LOCATION '${root}/d'; USE d; CREATE TABLE t (a INT) PARTITIONED BY (p INT);
            INSERT INTO t VALUES (1, 1), (2, 2), (3, 3); ALTER TABLE t RENAME TO u;
            ALTER TABLE u DROP PARTITION (p = 1); TRUNCATE TABLE u PARTITION (p = 2);
            ALTER TABLE u PARTITION (p = 3) RENAME TO PARTITION (p = 4); SELECT * FROM u"""
        self.assertEqual(self.sql(script), ["3\t4"])
        self.assertEqual(self.names("d"), ["u/p=4/000000_0"])

    def test_load_copies_a_local_file_and_moves_another(self):
        (self.folder / "a.txt").write_text("1\n")
        script = """
            CREATE TABLE t (a INT) LOCATION '${root}/t'; LOAD DATA LOCAL INPATH 'a.txt' INTO TABLE t;
            dfs -put a.txt ${root}/in/b.txt; LOAD DATA INPATH '${root}/in/*.txt' INTO TABLE t;
            SELECT sum(a) FROM t"""
        self.assertEqual(self.sql(script), ["2"])
        self.assertEqual((self.names("t"), self.names("in")), (["a.txt", "b.txt"], []))

    def test_a_plan_runs_in_another_process(self):
        self.sql("CREATE TABLE t STORED AS ORC LOCATION '${root}/t' AS SELECT 1 a")
        plan = self.output("plan", *self.flags, "-e", "INSERT INTO t SELECT a + 1 FROM t")
        (self.folder / "a.dag").write_text(plan)
        self.output("run", "a.dag", *self.flags)
        self.assertEqual(self.sql("SELECT sum(a) FROM t"), ["3"])

    def test_dfs_and_scripts(self):
        (self.folder / "a.hql").write_text("SELECT 42;\n")
        script = """
            dfs -mkdir -p ${root}/in/empty; dfs -put a.hql ${root}/in; dfs -mv ${root}/in ${root}/out;
            dfs -test -d ${root}/out/empty; dfs -cat ${root}/out/*.hql; SOURCE ${root}/out/a.hql;
            dfs -mv ${root}/out/a.hql b.hql; dfs -ls -C ${root}"""
        self.assertEqual(self.sql(script), ["SELECT 42;", "42", f"{self.root}/out"])
        self.assertEqual((self.folder / "b.hql").read_text(), "SELECT 42;\n")

    def test_a_path_without_a_scheme_is_on_the_default_file_system(self):
        scheme, _, authority, path = self.root.split("/", 3)
        self.flags += ["--hiveconf", f"fs.defaultFS={scheme}//{authority}", "--warehouse", self.folder / "w"]
        self.sql(f"CREATE TABLE t LOCATION '/{path}/t' AS SELECT 1 a; CREATE TABLE own AS SELECT * FROM t")
        self.sql(f"CREATE EXTERNAL TABLE e (a INT) LOCATION '{scheme}///{path}/t'")
        self.assertEqual(self.sql("SELECT * FROM e UNION ALL SELECT * FROM own"), ["1", "1"])
        self.assertEqual(self.names("t"), ["000000_0"])
        self.assertEqual(os.listdir(self.folder / "w/own"), ["000000_0"])


class MappedTest(LocationCases, JaldiCase):
    def setUp(self):
        super().setUp()
        self.root, self.files, self.place = (
            "hdfs://nn:8020/data",
            pa.fs.LocalFileSystem(),
            self.folder / "hdfs/data",
        )
        self.flags = ["-d", f"root={self.root}", "--hiveconf", "jaldi.fs.map=hdfs://nn=hdfs"]

    def test_the_mapping_can_change(self):
        self.sql("CREATE TABLE t LOCATION '${root}/t' AS SELECT 1 a")
        self.assertIn("SET jaldi.fs.map=hdfs://nn:8020=FOLDER", self.error("-e", "SELECT * FROM t"))
        self.assertIn("jaldi.fs.map", self.error("-e", "DROP TABLE t"))
        self.place.rename(self.folder / "moved")
        mapping = (
            f"hdfs://=nowhere, hdfs://nn:8020/dat=nowhere, hdfs://nn:8020/data/ = file://{self.folder}/moved"
        )
        self.assertEqual(self.sql(f"SET jaldi.fs.map={mapping}; SELECT * FROM t"), ["1"])

    def test_a_uri_cannot_leave_its_folder_or_take_the_warehouse(self):
        self.sql("CREATE TABLE t LOCATION 'hdfs://nn/../../up' AS SELECT 1 a")
        self.assertTrue((self.folder / "hdfs/up/000000_0").exists())
        for statement in "CREATE TABLE u (a INT) LOCATION 'viewfs://all/'", "dfs -rm -r viewfs://all/":
            self.assertIn(
                "holds the warehouse", self.error("-e", f"SET jaldi.fs.map=viewfs://all=.; {statement}")
            )

    def test_the_warehouse_may_be_mapped_but_not_on_s3(self):
        self.sql("SET hive.metastore.warehouse.dir=${root}/w; CREATE TABLE t AS SELECT 1 a")
        self.assertEqual(self.names("w/t"), ["000000_0"])
        self.assertIn(
            "must be a local folder", self.error("--warehouse", "s3a://bucket/w", "-e", "SHOW TABLES")
        )
        self.assertIn("entries such as", self.error("-e", "SET jaldi.fs.map=/data"))


class S3Test(LocationCases, JaldiCase):
    KEY, SECRET = "tester", "not-a-real-secret"

    @classmethod
    def setUpClass(cls):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        with socket.create_server(("127.0.0.1", 0)) as unused:
            cls.endpoint = f"127.0.0.1:{unused.getsockname()[1]}"
        data = cls.enterClassContext(tempfile.TemporaryDirectory())
        env = {"PATH": os.environ["PATH"], "HOME": data, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        env |= {"MINIO_ROOT_USER": cls.KEY, "MINIO_ROOT_PASSWORD": cls.SECRET}
        command = ["minio", "server", "--quiet", "--address", cls.endpoint, f"{data}/disk"]
        server = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        cls.enterClassContext(server)
        cls.addClassCleanup(server.kill)
        cls.wait_until_ready(server)
        cls.files = pa.fs.S3FileSystem(
            access_key=cls.KEY,
            secret_key=cls.SECRET,
            region="us-east-1",
            endpoint_override=f"http://{cls.endpoint}",
            allow_bucket_creation=True,
        )
        cls.files.create_dir("bucket")

    @classmethod
    def wait_until_ready(cls, server):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + PATIENCE
        while server.poll() is None and time.monotonic() < deadline:
            try:
                return direct.open(f"http://{cls.endpoint}/minio/health/cluster").close()
            except OSError:
                time.sleep(0.05)
        raise AssertionError("minio did not start")

    def setUp(self):
        super().setUp()
        self.place = f"bucket/{self._testMethodName}"
        self.root = f"s3a://{self.place}"
        self.flags = ["-d", f"root={self.root}"]
        connection = {
            "endpoint": self.endpoint,
            "endpoint.region": "us-east-1",
            "connection.ssl.enabled": "false",
        }
        for name, value in (connection | {"access.key": self.KEY, "secret.key": self.SECRET}).items():
            self.flags += ["--hiveconf", f"fs.s3a.{name}={value}"]

    def test_a_file_of_several_parts(self):
        rows = f"{NUMBERS} SELECT repeat('x', 2500) s {cross_product(4)}"
        self.sql("CREATE TABLE t LOCATION '${root}/t' AS " + rows)
        self.assertEqual(self.sql("SELECT count(*), sum(length(s)) FROM t"), ["10000\t25000000"])

    def test_an_overwrite_that_is_killed_between_copies_leaves_one_whole_version(self):
        rows = NUMBERS + " INSERT OVERWRITE TABLE t SELECT {}, x FROM d"
        self.sql("CREATE TABLE t (version INT) PARTITIONED BY (p INT) LOCATION '${root}/t';" + rows.format(0))
        version = 0
        # The first kill comes while the old files leave, and the second while the new ones arrive.
        for stages in [False], [False, True]:
            process = self.start("-S", *self.flags, "-e", rows.format(version + 1))
            for is_there in stages:
                file = f"{self.place}/t/p=2/000000_0"
                while process.poll() is None and self.files.get_file_info(file).is_file != is_there:
                    time.sleep(0.002)
            process.kill()
            process.wait()
            counts = self.sql("SELECT version, count(*) FROM t GROUP BY version")
            self.assertIn(counts, ([f"{version}\t10"], [f"{version + 1}\t10"]))
            self.assertEqual(len(self.names("t")), 10)
            version = int(counts[0].split()[0])

    def test_the_environment_can_name_the_server(self):
        self.sql("CREATE TABLE t STORED AS ORC LOCATION '${root}/t' AS SELECT 1 a")
        env = os.environ | {"AWS_ENDPOINT_URL_S3": f"http://{self.endpoint}", "AWS_REGION": "us-east-1"}
        env |= {"AWS_ACCESS_KEY_ID": self.KEY, "AWS_SECRET_ACCESS_KEY": self.SECRET, "AWS_SESSION_TOKEN": ""}
        self.assertEqual(self.output("-e", f"SELECT * FROM orc.`s3n://{self.place}/t`", env=env), "1\n")

    def test_a_refusal_names_the_place_and_no_secret(self):
        script = "SET fs.s3a.bucket.bucket.secret.key=wrong-secret; SELECT * FROM orc.`${root}/t`"
        error = self.error(*self.flags, "-e", script)
        self.assertRegex(error, f"{self.root}/t: cannot .*ACCESS_DENIED")
        self.assertNotIn("wrong-secret", error)


if __name__ == "__main__":
    unittest.main()
