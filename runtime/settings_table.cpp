#include "runtime/settings.h"

namespace jaldi {
namespace {

using enum SettingType;
using namespace settings;  // NOLINT(google-build-using-namespace)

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
    {kGroupByPosition.name, kBoolean, "false", "Whether GROUP BY 2 means the second selected column."},
    {kOrderByPosition.name, kBoolean, "true", "Whether ORDER BY 2 means the second selected column."},
    {kSubstituteVariables.name, kBoolean, "true", "Whether ${variables} in statements are replaced."},
    {kDynamicPartitions.name, kBoolean, "true", "Whether an insert may take partition values from its rows."},
    {kDynamicPartitionMode.name, kText, "nonstrict", "If strict, such an insert must fix the first value."},
    {kPrintHeader.name, kBoolean, "false", "Whether column names are printed above the rows."},
};

}  // namespace

std::span<const SettingInfo> known_settings() { return kSettings; }

}  // namespace jaldi
