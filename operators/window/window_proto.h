#pragma once

#include "operators/expression/expr_proto.h"
#include "operators/window/window_call.h"

namespace jaldi {

proto::Window::Call to_proto(const WindowCall& window, const std::string& name);

/// Checks the call as bind_window_call does.
WindowCall window_call_from_proto(const proto::Window::Call& message, std::span<const Type> order_types,
                                  const Schema& input, const FunctionRegistry& functions);

/// The order in which a window meets its rows: by the partition's keys, and then by its own.
proto::Sort window_order(const Repeated<proto::Expression>& partition_by,
                         const Repeated<proto::Sort::Key>& order_by);

}  // namespace jaldi
