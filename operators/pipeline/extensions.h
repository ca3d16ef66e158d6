#pragma once

#include "engine/registry.h"
#include "operators/pipeline/stage.h"

namespace jaldi {

namespace proto {
class Custom;
}

/// Where in a vertex a step may stand.
enum class StepRole { kSource, kTransform, kSink };

/// The steps and partitioners that a program adds to the built-in ones. All of these throw kUnknownName for a
/// name that it has not added.
class Extensions {
 public:
  virtual ~Extensions() = default;
  [[nodiscard]] virtual StepRole role_of(const proto::Custom& step) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Stage> make_stage(const proto::Custom& step,
                                                          const StageContext& context) const = 0;
  /// Throws unless the partitioner can route by such keys.
  virtual void check_partitioner(const std::string& name, const std::string& payload,
                                 const Schema& keys) const = 0;
  virtual void add_partitioners(Registry& registry) const = 0;
};

/// Those that came with the functions; if none did, ones that know no name.
const Extensions& extensions_of(const FunctionRegistry& functions);

}  // namespace jaldi
