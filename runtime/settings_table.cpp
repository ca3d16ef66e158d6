#include "runtime/setting_names.h"

namespace jaldi {
namespace {

using enum SettingType;
using namespace settings;  // NOLINT(google-build-using-namespace)

constexpr std::string_view kEngines[] = {"tez", "mr", "spark"};

constexpr std::string_view kDateFormatters[] = {"DATETIME", "SIMPLE"};
constexpr std::string_view kResolverStyles[] = {"SMART", "STRICT", "LENIENT"};

constexpr SettingInfo kSettings[] = {
    {kThreads.name, kInteger, "0", "Threads that run tasks; 0 for one a core.", 0, 4096},
    {kMemoryLimit.name, kBytes, "0", "Memory for rows, past which they spill; 0 for 70% of the machine's.",
     0},
    {kBatchRows.name, kInteger, "4096", "Rows in a batch.", 1, 65536},
    {kEdgeBufferPages.name, kInteger, "8", "Pages that wait for a reading task before its producers pause.",
     1, 1 << 20},
    {kOptimizer.name, kBoolean, "true", "Whether plans are rewritten and joins reordered."},
    {kJoinFilters.name, kBoolean, "true", "Whether a join's build keys filter the scans on its other side."},
    {kForceSpill.name, kBoolean, "false",
     "Spills whatever can spill, to test a job as if memory were short."},
    {kWarehouse.name, kText, "warehouse", "The folder of the tables and the metastore."},
    {kScratchDirectory.name, kText, "",
     "The folder for spilled rows; the system's temporary folder if empty."},
    {kDefaultFileFormat.name, kText, "TextFile", "The format of a table created without STORED AS."},
    {kCompressOutput.name, kBoolean, "false",
     "Whether the text, CSV, JSON and Avro files that are written are compressed."},
    {.name = kOutputCodec.name,
     .type = kText,
     .default_value = "org.apache.hadoop.io.compress.DefaultCodec",
     .help = "Hadoop's class for the codec of text, CSV and JSON files.",
     .alias = "mapred.output.compression.codec"},
    {.name = kHadoopCompressOutput.name,
     .type = kBoolean,
     .default_value = "false",
     .help = "Whether Parquet takes that codec too, if parquet.compression is not set.",
     .alias = "mapred.output.compress"},
    {kAvroCodec.name, kText, "deflate", "The codec of compressed Avro files."},
    {.name = kOrcCodec.name,
     .type = kText,
     .default_value = "ZSTD",
     .help = "The codec of an ORC table that names none.",
     .alias = "hive.exec.orc.default.compress"},
    {kParquetCodec.name, kText, "SNAPPY", "The codec of a Parquet table that names none."},
    {kAutoConvertJoin.name, kBoolean, "true", "Whether a join may be a map join or a bucket map join."},
    {kMapJoinSize.name, kBytes, "-1", "The largest build side of a map join; -1 for half the memory limit.",
     -1},
    {kBucketMapJoin.name, kBoolean, "false", "Makes every join that can be one a bucket map join."},
    {kConvertBucketMapJoin.name, kBoolean, "true",
     "Whether the planner may choose a bucket map join by itself."},
    {kReducers.name, kInteger, "-1", "Tasks that read a shuffle; -1 to choose from its real size.", -1,
     100'000, "mapred.reduce.tasks"},
    {kMapAggregation.name, kBoolean, "true", "Whether rows are aggregated before they are shuffled."},
    {kNullsLast.name, kBoolean, "true", "Whether NULL sorts as the largest value."},
    {kTimeZone.name, kText, "LOCAL", "The time zone of date functions; LOCAL for the machine's."},
    {.name = kDateFormatter.name,
     .type = kText,
     .default_value = "DATETIME",
     .help = "With SIMPLE, date patterns are SimpleDateFormat's, as before Hive 4.",
     .choices = kDateFormatters},
    {.name = kDateResolverStyle.name,
     .type = kText,
     .default_value = "SMART",
     .help = "How a pattern reads February 30: SMART as the last day, STRICT as NULL, LENIENT as in March.",
     .choices = kResolverStyles},
    {kIntegerTimesInSeconds.name, kBoolean, "false",
     "Whether an integer cast to TIMESTAMP counts seconds instead of milliseconds."},
    {kStrictTimestampCasts.name, kBoolean, "false", "Whether casts between numbers and times are refused."},
    {kMaskingHash.name, kText, "sha256", "The digest of mask_hash: sha256 or sha512."},
    {kGroupByPosition.name, kBoolean, "false", "Whether GROUP BY 2 means the second selected column."},
    {kOrderByPosition.name, kBoolean, "true", "Whether ORDER BY 2 means the second selected column."},
    {kSubstituteVariables.name, kBoolean, "true", "Whether ${variables} in statements are replaced."},
    {kDynamicPartitions.name, kBoolean, "true", "Whether an insert may take partition values from its rows."},
    {kDynamicPartitionMode.name, kText, "nonstrict", "If strict, such an insert must fix the first value."},
    {kPrintHeader.name, kBoolean, "false", "Whether column names are printed above the rows."},
    {kIgnoreErrors.name, kBoolean, "false",
     "Whether a script goes on after an error; its last statement gives the exit status."},
    {.name = kEngine.name,
     .type = kText,
     .default_value = "tez",
     .help = "mr persists every edge and runs stage by stage; tez and spark pipeline.",
     .choices = kEngines},
    {kCompressIntermediate.name, kBoolean, "false", "Whether the pages on edges are compressed with LZ4."},
    {.name = kCompressMapOutput.name,
     .type = kBoolean,
     .default_value = "false",
     .help = "The same, as Hadoop names it.",
     .alias = "mapred.compress.map.output"},
    {kBytesPerReducer.name, kBytes, "0",
     "The share of a shuffle that one task reads; 0 for what suits the cache.", 0},
    {kMaxReducers.name, kInteger, "1009", "The most tasks that are chosen for a shuffle.", 1},
    {kMaxAttempts.name, kInteger, "4", "Attempts at a task whose failure a retry may mend.", 1, 100},
    {kInputFormat.name, kText, "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat",
     "With HiveInputFormat in place of it, small files are not combined."},
    {kMinSplitGroup.name, kBytes, "4M", "Files are combined into groups of about this size.", 1},
    {kMaxSplitGroup.name, kBytes, "1G", "Larger files are cut, where their format allows it.", 1},
};

}  // namespace

std::span<const SettingInfo> known_settings() { return kSettings; }

}  // namespace jaldi
