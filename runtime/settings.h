#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace jaldi {

enum class SettingType {
  kBoolean,
  kInteger,
  kBytes,  ///< A number, or one with K, M, G or T (powers of 1,024).
  kText,
};

struct SettingInfo {
  std::string_view name;
  SettingType type;
  std::string_view default_value;
  std::string_view help;
  /// For numbers.
  std::int64_t minimum = INT64_MIN;
  std::int64_t maximum = INT64_MAX;
  /// An older name of the same setting.
  std::string_view alias = {};
  /// For text: the only values that it takes, in any case.
  std::span<const std::string_view> choices = {};
};

/// Names an entry of the table of settings, whose values read as T.
template <typename T>
struct Setting {
  std::string_view name;
};

namespace settings {
inline constexpr Setting<std::int64_t> kThreads{"jaldi.threads"};
inline constexpr Setting<std::int64_t> kMemoryLimit{"jaldi.memory.limit"};
inline constexpr Setting<std::int64_t> kBatchRows{"jaldi.batch.rows"};
inline constexpr Setting<std::int64_t> kEdgeBufferPages{"jaldi.edge.buffer.pages"};
inline constexpr Setting<bool> kOptimizer{"jaldi.optimizer.enabled"};
inline constexpr Setting<bool> kJoinFilters{"jaldi.join.filters.enabled"};
inline constexpr Setting<bool> kForceSpill{"jaldi.spill.force"};
inline constexpr Setting<std::string> kWarehouse{"hive.metastore.warehouse.dir"};
inline constexpr Setting<std::string> kScratchDirectory{"hive.exec.local.scratchdir"};
inline constexpr Setting<std::string> kDefaultFileFormat{"hive.default.fileformat"};
inline constexpr Setting<bool> kAutoConvertJoin{"hive.auto.convert.join"};
inline constexpr Setting<std::int64_t> kMapJoinSize{"hive.auto.convert.join.noconditionaltask.size"};
inline constexpr Setting<bool> kBucketMapJoin{"hive.optimize.bucketmapjoin"};
inline constexpr Setting<bool> kConvertBucketMapJoin{"hive.convert.join.bucket.mapjoin.tez"};
inline constexpr Setting<std::int64_t> kReducers{"mapreduce.job.reduces"};
inline constexpr Setting<bool> kMapAggregation{"hive.map.aggr"};
inline constexpr Setting<bool> kNullsLast{"hive.default.nulls.last"};
inline constexpr Setting<bool> kGroupByPosition{"hive.groupby.position.alias"};
inline constexpr Setting<bool> kOrderByPosition{"hive.orderby.position.alias"};
inline constexpr Setting<bool> kSubstituteVariables{"hive.variable.substitute"};
inline constexpr Setting<std::string> kDynamicPartitionMode{"hive.exec.dynamic.partition.mode"};
inline constexpr Setting<bool> kDynamicPartitions{"hive.exec.dynamic.partition"};
inline constexpr Setting<bool> kPrintHeader{"hive.cli.print.header"};
inline constexpr Setting<std::string> kEngine{"hive.execution.engine"};
inline constexpr Setting<bool> kCompressIntermediate{"hive.exec.compress.intermediate"};
inline constexpr Setting<bool> kCompressMapOutput{"mapreduce.map.output.compress"};
inline constexpr Setting<std::int64_t> kBytesPerReducer{"hive.exec.reducers.bytes.per.reducer"};
inline constexpr Setting<std::int64_t> kMaxReducers{"hive.exec.reducers.max"};
inline constexpr Setting<std::int64_t> kMaxAttempts{"tez.am.task.max.failed.attempts"};
inline constexpr Setting<std::string> kInputFormat{"hive.input.format"};
inline constexpr Setting<std::int64_t> kMinSplitGroup{"tez.grouping.min-size"};
inline constexpr Setting<std::int64_t> kMaxSplitGroup{"tez.grouping.max-size"};
}  // namespace settings

/// The table of settings.
std::span<const SettingInfo> known_settings();
const SettingInfo* find_setting(std::string_view name);

/// The values that were set, over the table's defaults. Other keys are kept as text.
class Settings {
 public:
  /// Throws kInvalid if the value does not suit a known setting.
  void set(std::string_view name, std::string_view value);
  void reset(std::string_view name);

  /// The value that was set, else the default, else nothing.
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] bool is_set(std::string_view name) const;
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& overrides() const { return values_; }

  [[nodiscard]] bool get(Setting<bool> setting) const;
  [[nodiscard]] std::int64_t get(Setting<std::int64_t> setting) const;
  [[nodiscard]] std::string get(Setting<std::string> setting) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace jaldi
