#pragma once

#include "tools/api/steps/user_step.h"

// The user's steps as the pipeline runs them. Operators keep a reference to their step.

namespace jaldi {

std::unique_ptr<Stage> make_user_stage(std::unique_ptr<const UserStep> step);

std::unique_ptr<Operator> make_combining_operator(const UserStep& step);
/// Rows with equal keys must reach it one after the other.
std::unique_ptr<Operator> make_reducing_operator(const UserStep& step, const TaskInfo& task);

}  // namespace jaldi
