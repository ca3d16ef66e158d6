#include "operators/window/window_proto.h"

#include "runtime/text.h"

namespace jaldi {

proto::Window::Call to_proto(const WindowCall& window, const std::string& name) {
  proto::Window::Call message;
  message.set_function(window.call.function);
  for (const Expr& argument : window.call.arguments) *message.add_argument() = to_proto(argument);
  message.set_name(name);
  message.set_distinct(window.distinct);
  message.set_ignore_nulls(window.ignore_nulls);
  if (window.frame == WindowFrame()) return message;
  proto::Window::Frame& frame = *message.mutable_frame();
  frame.set_range(window.frame.by_range);
  if (window.frame.start) frame.set_start(*window.frame.start);
  if (window.frame.end) frame.set_end(*window.frame.end);
  return message;
}

WindowCall window_call_from_proto(const proto::Window::Call& message, std::span<const Type> order_types,
                                  const Schema& input, const FunctionRegistry& functions) {
  WindowCall window{.call = {to_lower(message.function())},
                    .distinct = message.distinct(),
                    .ignore_nulls = message.ignore_nulls()};
  for (const proto::Expression& argument : message.argument())
    window.call.arguments.push_back(from_proto(argument, input, functions));
  if (message.has_frame()) {
    const proto::Window::Frame& frame = message.frame();
    window.frame = {frame.range(), frame.has_start() ? std::optional(frame.start()) : std::nullopt,
                    frame.has_end() ? std::optional(frame.end()) : std::nullopt};
  }
  return bind_window_call(std::move(window), order_types, functions);
}

proto::Sort window_order(const Repeated<proto::Expression>& partition_by,
                         const Repeated<proto::Sort::Key>& order_by) {
  proto::Sort sort;
  for (const proto::Expression& value : partition_by) {
    proto::Sort::Key& key = *sort.add_key();
    *key.mutable_value() = value;
    // As in Hive, where a LIMIT without ORDER BY shows it.
    key.set_nulls_first(true);
  }
  sort.mutable_key()->MergeFrom(order_by);
  return sort;
}

}  // namespace jaldi
