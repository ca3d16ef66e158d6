#include "runtime/hive_settings.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "runtime/settings.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

// The lists leave out "hive.". An entry may give Hive's default after '=', and one that ends in a dot stands
// for all the names that begin so.

/// They steer services that jaldi does without, or how Hive gets to a result and not which.
constexpr std::string_view kWithoutEffect =
    "acid. added. arrow. async. ats. blobstore. cbo. client. cluster. compaction. compactor. conf. "
    "direct.sql. distcp. driver. druid. entity. exim. explain. hashtable. hbase. heap. hmshandler. hook. "
    "hwi. iceberg. in. index. io. jdbc. kudu. limit. lineage. llap. load. localize. lock. lockmgr. locks. "
    "log. mapjoin. materializedview. metadata. metastore. mm. mr. mr3. notification. optimize. orc. otel. "
    "ppd. prewarm. privilege. ptf. query. querylog. ranger. repl. scheduled. security. sentry. server. "
    "server2. service. session. skewjoin. spark. split. splits. ssl. stats. streaming. syslog. test. "
    "testing. tez. thrift. timedout. transactional. transpose. txn. vectorized. zookeeper. exec.copyfile. "
    "exec.infer. exec.job. exec.mode.local. exec.orc. exec.rcfile. map.aggr.hash. msck.repair. alias "
    "allow.udf.load.on.demand analyze.stmt.collect.partlevel.stats archive.enabled auto.convert.anti.join "
    "auto.convert.join.hashtable.max.entries auto.convert.join.shuffle.max.size "
    "auto.convert.join.use.nonstaged auto.convert.sortmerge.join.bigtable.selection.policy "
    "auto.convert.sortmerge.join.noconditionaltask auto.convert.sortmerge.join.reduce.side "
    "auto.convert.sortmerge.join.to.mapjoin auto.progress.timeout "
    "basic.stats.max.threads.factor binary.record.max.length cache.expr.evaluation "
    "cardinality.preserving.join.optimization.factor cbo.enable=true classloader.shade.prefix "
    "cli.pretty.output.num.cols cli.tez.initialize.session cli.tez.session.async "
    "compute.query.using.stats=true compute.splits.in.am compute.splits.num.threads "
    "concatenate.external.table count.open.txns.interval counters.group.name create.as.acid "
    "create.as.insert.only ctas.external.tables current.database default.rcfile.serde "
    "describe.partitionedtable.ignore.stats disable.unsafe.external.table.operations "
    "downloaded.resources.dir enforce.bucketmapjoin enforce.sorting enforce.sortmergebucketmapjoin "
    "exec.check.crossproducts exec.counters.pull.interval exec.driver.run.hooks exec.failure.hooks "
    "exec.input.listing.max.threads exec.log4j.file exec.max.created.files=100000 "
    "exec.max.dynamic.partitions.pernode=100 exec.mode.local.auto=false exec.parallel=false "
    "exec.parallel.thread.number=8 exec.perf.logger exec.plan exec.post.hooks exec.pre.hooks "
    "exec.query.redactor.hooks exec.rowoffset exec.script.trust "
    "exec.show.job.failure.debug.info exec.stagingdir exec.submit.local.task.via.child exec.submitviachild "
    "exec.tasklog.debug.timeout exec.temporary.table.storage extend.bucketid.range "
    "fetch.task.aggr fetch.task.caching fetch.task.conversion=more fetch.task.conversion.threshold "
    "file.max.footer groupby.limit.extrastep hadoop.classpath hadoop.supports.splittable.combineinputformat "
    "hash.table.inflation.factor hdfs.encryption.shim.cache.on heartbeat.interval "
    "insert.into.multilevel.dirs intermediate.compression.codec intermediate.compression.type jar.directory "
    "jobname.length join.cache.size join.emit.interval join.inner.residual join.shortcut.unmatched.rows "
    "legacy.schema.for.all.serdes limit.optimize.enable log4j.file mapjoin.smalltable.filesize=25000000 "
    "mapper.cannot.span.multiple.partitions mapred.job.follow.tez.queue mapred.local.mem "
    "mapred.reduce.tasks.speculative.execution mapred.supports.subdirectories max.open.txns "
    "merge.cardinality.check merge.mapfiles=true merge.nway.joins merge.orcfile.stripe.level "
    "merge.rcfile.block.level merge.size.per.task=256000000 merge.smallfiles.avgsize=16000000 "
    "merge.sparkfiles multi.insert.move.tasks.share.dependencies multigroupby.singlereducer "
    "mv.files.thread new.job.grouping.set.cardinality optimize.index.filter optimize.ppd=true "
    "optimize.reducededuplication optimize.skewjoin.compiletime optimize.sort.dynamic.partition "
    "optimize.sort.dynamic.partition.threshold order.columnalignment "
    "reorder.nway.joins resource.use.hdfs.location rework.mapredwork rewrite.data.policy rpc.query.plan "
    "scratchdir.lock script.auto.progress semantic.analyzer.hook serdes.using.metastore.for.schema "
    "smbjoin.cache.rows stageid.rearrange start.cleanup.scratchdir stats.autogather=true "
    "stats.column.autogather stats.fetch.column.stats strict.checks.large.query strict.managed.tables "
    "support.concurrency=false support.special.characters.tablename support.sql11.reserved.keywords "
    "tez.auto.reducer.parallelism tez.container.size=-1 tez.java.opts trigger.validation.interval "
    "txn.manager udtf.auto.progress unlock.numretries use.googleregex.engine use.orc.codec.pool "
    "use.scratchdir.for.staging user.install.directory users.in.admin.role variable.substitute.depth=40 "
    "vectorized.execution.enabled=true vectorized.execution.reduce.enabled warehouse.subdir.inherit.perms "
    "write.notification.max.batch.size writeset.reaper.interval xprod.mapjoin.small.table.rows";

/// With any other value Hive would give other rows or files, or refuse a statement.
constexpr std::string_view kFixed =
    "autogen.columnalias.prefix.includefuncname=false "
    "avro.proleptic.gregorian=false avro.timestamp.legacy.conversion.enabled=true "
    "avro.timestamp.write.legacy.conversion.enabled=false create.as.external.legacy=false "
    "ddl.createtablelike.properties.whitelist= ddl.output.format=text decode.partition.name=false "
    "default.fileformat.managed=none default.serde=org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe "
    "display.partition.cols.separately=true error.on.empty.partition=false "
    "exec.default.partition.name=__HIVE_DEFAULT_PARTITION__ exec.dynamic.partition.type.conversion=true "
    "external.table.purge.default=false "
    "fetch.output.serde=org.apache.hadoop.hive.serde2.DelimitedJSONSerDe insert.into.external.tables=true "
    "mapred.partitioner=org.apache.hadoop.hive.ql.io.DefaultHivePartitioner msck.path.validation=throw "
    "optimize.bi.enabled=false output.file.extension= parquet.date.proleptic.gregorian=false "
    "parquet.infer.binary.as=binary parquet.timestamp.time.unit=micros "
    "parquet.timestamp.write.legacy.conversion.enabled=false parquet.write.int64.timestamp=false "
    "query.timeout.seconds=0s sample.seednumber=0 "
    "script.recordreader=org.apache.hadoop.hive.ql.exec.TextRecordReader "
    "script.recordwriter=org.apache.hadoop.hive.ql.exec.TextRecordWriter "
    "script.serde=org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe "
    "test.mode=false typecheck.on.insert=true";

constexpr std::string_view kHivePrefix = "hive.";

struct ListedSetting {
  std::string_view name;
  std::optional<std::string_view> default_value;
};

std::vector<ListedSetting> entries_of(std::string_view list) {
  std::vector<ListedSetting> entries;
  for (const auto word : std::views::split(list, ' ')) {
    const std::string_view entry(word.begin(), word.end());
    const std::size_t equals = entry.find('=');
    entries.push_back({entry.substr(0, equals)});
    if (equals != std::string_view::npos) entries.back().default_value = entry.substr(equals + 1);
  }
  return entries;
}

const std::vector<ListedSetting>& settings_without_effect() {
  static const std::vector<ListedSetting> entries = entries_of(kWithoutEffect);
  return entries;
}

const std::vector<ListedSetting>& fixed_settings() {
  static const std::vector<ListedSetting> entries = entries_of(kFixed);
  return entries;
}

const ListedSetting* find_listed(const std::vector<ListedSetting>& entries, std::string_view name) {
  if (!name.starts_with(kHivePrefix)) return nullptr;
  const auto found = std::ranges::find(entries, name.substr(kHivePrefix.size()), &ListedSetting::name);
  return found == entries.end() || name.ends_with('.') ? nullptr : &*found;
}

bool is_in_silent_family(std::string_view name) {
  return name.starts_with(kHivePrefix) &&
         std::ranges::any_of(settings_without_effect(), [&](const ListedSetting& entry) {
           return entry.name.ends_with('.') && name.substr(kHivePrefix.size()).starts_with(entry.name);
         });
}

/// Within a family only its own members of nearly the same length are compared, since most names that are not
/// listed there are right, and a site file may hold a thousand of them.
std::string suggest_setting(std::string_view name, bool is_in_family) {
  const std::string_view family = name.substr(0, name.find('.', kHivePrefix.size()));
  std::vector<std::string> names;
  const auto consider = [&](std::string_view prefix, std::string_view rest) {
    const std::size_t size = prefix.size() + rest.size();
    const bool is_near = size + 1 >= name.size() && size <= name.size() + 1;
    if (rest.ends_with('.') || (is_in_family && !(is_near && rest.starts_with(family.substr(prefix.size())))))
      return;
    names.push_back(std::string(prefix).append(rest));
  };
  for (const SettingInfo& setting : known_settings()) consider("", setting.name);
  for (const ListedSetting& entry : settings_without_effect()) consider(kHivePrefix, entry.name);
  for (const ListedSetting& entry : fixed_settings()) consider(kHivePrefix, entry.name);
  return suggest_closest(name, names);
}

}  // namespace

std::optional<Error> setting_warning(std::string_view name, std::string_view value) {
  if (!(name.starts_with(kHivePrefix) || name.starts_with("jaldi.")) || find_setting(name))
    return std::nullopt;
  if (const ListedSetting* fixed = find_listed(fixed_settings(), name)) {
    // A time is written with or without its unit.
    const std::string_view usual = *fixed->default_value;
    if (equals_ignoring_case(value, usual) || std::string(value) + "s" == usual) return std::nullopt;
    return Error(ErrorCode::kUnsupported, "setting '" + std::string(name) + "' is not supported, and stays " +
                                              (usual.empty() ? "empty" : std::string(usual)));
  }
  if (find_listed(settings_without_effect(), name)) return std::nullopt;
  const bool is_in_family = is_in_silent_family(name);
  std::string suggestion = suggest_setting(name, is_in_family);
  if (is_in_family && suggestion.empty()) return std::nullopt;
  return Error(ErrorCode::kUnknownName, "unknown setting '" + std::string(name) + "' has no effect", {},
               std::move(suggestion));
}

std::optional<std::string_view> hive_default(std::string_view name) {
  const ListedSetting* entry = find_listed(fixed_settings(), name);
  if (!entry) entry = find_listed(settings_without_effect(), name);
  return entry ? entry->default_value : std::nullopt;
}

bool is_secret(std::string_view name) {
  std::string words = to_lower(name);
  std::erase_if(words, [](char c) { return c == '.' || c == '_' || c == '-'; });
  return words.ends_with("token") || words.ends_with("passwd") ||
         std::ranges::any_of(std::array{"password", "secret", "accesskey", "accountkey", "privatekey",
                                        "apikey", "encryptionkey", "passphrase", "connectionurl"},
                             [&](const char* word) { return words.find(word) != std::string::npos; });
}

}  // namespace jaldi
