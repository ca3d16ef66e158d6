#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "operators/pipeline/stage.h"

namespace jaldi {

/// A stage whose operators share nothing.
std::unique_ptr<Stage> make_streaming_stage(Schema schema,
                                            std::function<std::unique_ptr<Operator>()> make_operator);

/// A stage that is its schema and its tasks.
std::unique_ptr<Stage> make_simple_stage(
    Schema schema, std::function<std::unique_ptr<StageTask>(const TaskInfo&)> make_task);

/// A source's task that runs these output rounds.
std::unique_ptr<StageTask> make_source_task(std::vector<Round> rounds);

}  // namespace jaldi
