#include "operators/pipeline/extensions.h"

#include "operators/functions/function_registry.h"
#include "operators/operators.pb.h"

namespace jaldi {
namespace {

class NoExtensions final : public Extensions {
 public:
  [[nodiscard]] StepRole role_of(const proto::Custom& step) const override {
    refuse("processor", step.name());
  }
  [[nodiscard]] std::unique_ptr<Stage> make_stage(const proto::Custom& step,
                                                  const StageContext& /*context*/) const override {
    refuse("processor", step.name());
  }
  void check_partitioner(const std::string& name, const std::string& /*payload*/,
                         const Schema& /*keys*/) const override {
    refuse("partitioner", name);
  }
  void add_partitioners(Registry& /*registry*/) const override {}

 private:
  [[noreturn]] static void refuse(const std::string& kind, const std::string& name) {
    throw Error(ErrorCode::kUnknownName, "unknown " + kind + " '" + name + "'", {},
                "run the DAG from a program that registers it");
  }
};

}  // namespace

const Extensions& extensions_of(const FunctionRegistry& functions) {
  static const NoExtensions none;
  return functions.extensions ? *functions.extensions : none;
}

}  // namespace jaldi
