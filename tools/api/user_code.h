#pragma once

#include "operators/pipeline/extensions.h"
#include "tools/api/dag_data.h"
#include "tools/api/steps/run_scope.h"

namespace jaldi {

/// The user's steps and partitioners in one session: those registered by name, and those of the DAG in hand.
class UserCode final : public Extensions {
 public:
  using StepFactory = std::function<api::Steps(const std::string& payload)>;
  using PartitionerFactory = std::function<api::Partitioner(const std::string& payload)>;

  void add(const std::string& name, StepFactory make);
  void add(const std::string& name, PartitionerFactory make);
  /// Turns to another DAG, and forgets what the last one left behind.
  void begin(UnnamedCode code = {});
  [[nodiscard]] RunScope& scope() const { return *scope_; }
  [[nodiscard]] api::detail::Recipe recipe_of(const proto::Custom& step) const;
  /// The engine tells a partitioner only its payload, so this gives a bound edge one that stands for the
  /// rest.
  void place_partitioner(proto::DagFile::Edge& edge, Schema keys);

  [[nodiscard]] StepRole role_of(const proto::Custom& step) const override;
  [[nodiscard]] std::unique_ptr<Stage> make_stage(const proto::Custom& step,
                                                  const StageContext& context) const override;
  void check_partitioner(const std::string& name, const std::string& payload,
                         const Schema& keys) const override;
  void add_partitioners(Registry& registry) const override;

 private:
  struct Route {
    std::string name;
    api::Partitioner code;
    Schema keys;
    std::string culprit;
  };

  [[nodiscard]] api::Partitioner partitioner_of(const std::string& name, const std::string& payload) const;

  std::map<std::string, StepFactory> steps_;
  std::map<std::string, PartitionerFactory> partitioners_;
  UnnamedCode unnamed_;
  std::vector<Route> routes_;
  std::unique_ptr<RunScope> scope_ = std::make_unique<RunScope>();
};

}  // namespace jaldi
