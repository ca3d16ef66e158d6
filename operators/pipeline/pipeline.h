#pragma once

#include <memory>
#include <string_view>

#include "engine/registry.h"
#include "operators/pipeline/stage.h"

namespace jaldi {

namespace proto {
class Step;
}

inline constexpr std::string_view kPipelineProcessor = "pipeline";
inline constexpr std::string_view kHiveBucketPartitioner = "hive_bucket";
inline constexpr std::string_view kExpressionPartitioner = "expression";
inline constexpr std::string_view kRangePartitioner = "range";
/// How deep a payload's messages may nest; each level of an expression takes two.
inline constexpr int kMaxMessageDepth = 4096;

/// Adds the processor and the partitioners named above. `host` must outlive the registry.
void register_pipeline(Registry& registry, const PipelineHost& host);

/// Throws kInvalid or kType if the step does not fit its input.
std::unique_ptr<Stage> make_stage(const proto::Step& step, const StageContext& context);

}  // namespace jaldi
