#pragma once

#include <memory>

#include "operators/pipeline/stage.h"

// The list of operators. A stage copies what it needs from its step.

namespace jaldi {

namespace proto {
class Aggregate;
class Expand;
class Explode;
class Filter;
class HashJoin;
class Limit;
class NumberRanges;
class TopRows;
class Window;
class Project;
class Read;
class Result;
class Scan;
class Script;
class Sort;
class Values;
class Write;
}  // namespace proto

std::unique_ptr<Stage> make_stage(const proto::Read& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Values& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Scan& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Filter& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Project& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Expand& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Explode& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Limit& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::HashJoin& step, const StageContext& context);
std::unique_ptr<Stage> make_merge_join_stage(const proto::HashJoin& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Aggregate& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Sort& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::NumberRanges& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Window& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::TopRows& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Script& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Result& step, const StageContext& context);
std::unique_ptr<Stage> make_stage(const proto::Write& step, const StageContext& context);

}  // namespace jaldi
