#pragma once

#include "runtime/settings.h"

// Apart from settings.h, which nearly every file includes, so that a new setting recompiles little.

namespace jaldi::settings {
inline constexpr Setting<std::int64_t> kThreads{"jaldi.threads"};
inline constexpr Setting<std::int64_t> kMemoryLimit{"jaldi.memory.limit"};
inline constexpr Setting<std::int64_t> kBatchRows{"jaldi.batch.rows"};
inline constexpr Setting<std::int64_t> kEdgeBufferPages{"jaldi.edge.buffer.pages"};
inline constexpr Setting<bool> kOptimizer{"jaldi.optimizer.enabled"};
inline constexpr Setting<bool> kJoinFilters{"jaldi.join.filters.enabled"};
inline constexpr Setting<bool> kDynamicPruning{"hive.tez.dynamic.partition.pruning"};
inline constexpr Setting<bool> kSemijoinReduction{"hive.tez.dynamic.semijoin.reduction"};
inline constexpr Setting<bool> kMapJoinReduction{"hive.tez.dynamic.semijoin.reduction.for.mapjoin"};
inline constexpr Setting<bool> kForceSpill{"jaldi.spill.force"};
inline constexpr Setting<std::int64_t> kLockTimeout{"jaldi.lock.timeout"};
inline constexpr Setting<std::string> kWarehouse{"hive.metastore.warehouse.dir"};
inline constexpr Setting<std::string> kScratchDirectory{"hive.exec.local.scratchdir"};
inline constexpr Setting<std::string> kDefaultFileFormat{"hive.default.fileformat"};
inline constexpr Setting<bool> kCompressOutput{"hive.exec.compress.output"};
inline constexpr Setting<bool> kHadoopCompressOutput{"mapreduce.output.fileoutputformat.compress"};
inline constexpr Setting<std::string> kOutputCodec{"mapreduce.output.fileoutputformat.compress.codec"};
inline constexpr Setting<std::string> kAvroCodec{"avro.output.codec"};
inline constexpr Setting<std::string> kOrcCodec{"orc.compress"};
inline constexpr Setting<std::string> kParquetCodec{"parquet.compression"};
inline constexpr Setting<bool> kRehashLoads{"hive.strict.checks.bucketing"};
inline constexpr Setting<bool> kCheckFileFormat{"hive.fileformat.check"};
inline constexpr Setting<bool> kDropIgnoresMissing{"hive.exec.drop.ignorenonexistent"};
inline constexpr Setting<bool> kCheckTypeChanges{"hive.metastore.disallow.incompatible.col.type.changes"};
inline constexpr Setting<bool> kEnforceConstraints{"hive.constraint.notnull.enforce"};
inline constexpr Setting<bool> kAutoConvertJoin{"hive.auto.convert.join"};
inline constexpr Setting<bool> kUnconditionalMapJoin{"hive.auto.convert.join.noconditionaltask"};
inline constexpr Setting<std::int64_t> kMapJoinSize{"hive.auto.convert.join.noconditionaltask.size"};
inline constexpr Setting<std::int64_t> kBroadcastThreshold{"spark.sql.autoBroadcastJoinThreshold"};
inline constexpr Setting<bool> kIgnoreMapJoinHint{"hive.ignore.mapjoin.hint"};
inline constexpr Setting<bool> kPreferSortMergeJoin{"spark.sql.join.preferSortMergeJoin"};
inline constexpr Setting<bool> kBucketMapJoin{"hive.optimize.bucketmapjoin"};
inline constexpr Setting<bool> kConvertBucketMapJoin{"hive.convert.join.bucket.mapjoin.tez"};
inline constexpr Setting<bool> kSortedMerge{"hive.optimize.bucketmapjoin.sortedmerge"};
inline constexpr Setting<bool> kAutoSortMergeJoin{"hive.auto.convert.sortmerge.join"};
inline constexpr Setting<bool> kGroupByBuckets{"hive.map.groupby.sorted"};
inline constexpr Setting<bool> kTrustBuckets{"jaldi.buckets.trusted"};
inline constexpr Setting<std::int64_t> kReducers{"mapreduce.job.reduces"};
inline constexpr Setting<bool> kMapAggregation{"hive.map.aggr"};
inline constexpr Setting<std::int64_t> kMapAggregationCheck{"hive.groupby.mapaggr.checkinterval"};
inline constexpr Setting<std::string> kMapAggregationReduction{"hive.map.aggr.hash.min.reduction"};
inline constexpr Setting<bool> kSkewInData{"hive.groupby.skewindata"};
inline constexpr Setting<bool> kSkewJoin{"hive.optimize.skewjoin"};
inline constexpr Setting<std::int64_t> kSkewJoinKey{"hive.skewjoin.key"};
inline constexpr Setting<std::int64_t> kSortRangeBytes{"jaldi.sort.range.size"};
inline constexpr Setting<bool> kNullsLast{"hive.default.nulls.last"};
inline constexpr Setting<std::string> kTimeZone{"hive.local.time.zone"};
inline constexpr Setting<std::string> kDateFormatter{"hive.datetime.formatter"};
inline constexpr Setting<std::string> kDateResolverStyle{"hive.datetime.formatter.resolver.style"};
inline constexpr Setting<bool> kIntegerTimesInSeconds{"hive.int.timestamp.conversion.in.seconds"};
inline constexpr Setting<bool> kStrictTimestampCasts{"hive.strict.timestamp.conversion"};
inline constexpr Setting<std::string> kMaskingHash{"hive.masking.algo"};
inline constexpr Setting<bool> kGroupByPosition{"hive.groupby.position.alias"};
inline constexpr Setting<bool> kOrderByPosition{"hive.orderby.position.alias"};
inline constexpr Setting<bool> kSubstituteVariables{"hive.variable.substitute"};
inline constexpr Setting<std::string> kDynamicPartitionMode{"hive.exec.dynamic.partition.mode"};
inline constexpr Setting<bool> kDynamicPartitions{"hive.exec.dynamic.partition"};
inline constexpr Setting<bool> kPrintHeader{"hive.cli.print.header"};
inline constexpr Setting<bool> kIgnoreErrors{"hive.cli.errors.ignore"};
inline constexpr Setting<std::string> kEngine{"hive.execution.engine"};
inline constexpr Setting<bool> kCompressIntermediate{"hive.exec.compress.intermediate"};
inline constexpr Setting<bool> kCompressMapOutput{"mapreduce.map.output.compress"};
inline constexpr Setting<std::int64_t> kBytesPerReducer{"hive.exec.reducers.bytes.per.reducer"};
inline constexpr Setting<std::int64_t> kMaxReducers{"hive.exec.reducers.max"};
inline constexpr Setting<std::int64_t> kMaxAttempts{"tez.am.task.max.failed.attempts"};
inline constexpr Setting<std::string> kInputFormat{"hive.input.format"};
inline constexpr Setting<std::int64_t> kMinSplitGroup{"tez.grouping.min-size"};
inline constexpr Setting<std::int64_t> kMaxSplitGroup{"tez.grouping.max-size"};
}  // namespace jaldi::settings
