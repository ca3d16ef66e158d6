#pragma once

#include "operators/pipeline/stage.h"
#include "runtime/memory/warm_cache.h"

namespace google::protobuf {
class Message;
}

namespace jaldi {

/// The place in the warm cache of something that a step makes from a broadcast edge. It has one only if the
/// edge's rows follow from the plan and the files alone. A step that finds its thing there leaves the edge
/// unread, and its producer does not run unless someone else reads it.
class WarmInput {
 public:
  /// What is made must follow from the edge's rows, `step` and `types`. Touches no file.
  WarmInput(std::string producer, const google::protobuf::Message& step, const Schema& types,
            const StageContext& context);

  /// Call it once, before reading the edge.
  template <typename T>
  std::shared_ptr<T> find() {
    key_ = current_key();
    std::shared_ptr<T> found = key_ ? cache_->find<T>(*key_) : nullptr;
    if (found) vertex_.counters.add("WARM_INPUTS", 1);
    return found;
  }

  [[nodiscard]] bool can_keep() const { return key_.has_value(); }

  /// Does nothing if a file has changed since find().
  template <typename T>
  void offer(std::shared_ptr<T> made, std::size_t bytes) const {
    if (key_ && key_ == current_key()) cache_->offer(*key_, std::move(made), bytes);
  }

 private:
  [[nodiscard]] std::optional<WarmKey> current_key() const;

  const VertexContext& vertex_;
  const PipelineHost& host_;
  std::string producer_;
  /// Null if there is no place.
  WarmCache* cache_;
  std::string purpose_;
  std::optional<WarmKey> key_;
};

}  // namespace jaldi
