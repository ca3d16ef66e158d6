#include "tools/api/user_code.h"

#include <charconv>

#include "operators/pipeline/pipeline.h"
#include "tools/api/rows/cells.h"
#include "tools/api/steps/operators.h"

namespace jaldi {
namespace {

template <typename Factory>
void add_factory(std::map<std::string, Factory>& factories, const std::string& name, Factory make) {
  if (name.empty() || UnnamedCode::is_unnamed(name)) {
    throw Error(ErrorCode::kInvalid, "a registered name cannot be empty or begin with '<'");
  }
  if (!factories.emplace(name, std::move(make)).second) {
    throw Error(ErrorCode::kInvalid, "'" + name + "' is already registered");
  }
}

template <typename Factory>
const Factory& find_factory(const std::map<std::string, Factory>& factories, const char* kind,
                            const std::string& name) {
  if (const auto found = factories.find(name); found != factories.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& entry : factories) names.push_back(entry.first);
  throw Error(ErrorCode::kUnknownName, std::string("unknown ") + kind + " '" + name + "'", {},
              suggest_closest(name, names));
}

template <typename Code>
const Code* find_unnamed(const std::vector<Code>& list, const std::string& name, const std::string& payload) {
  std::size_t position = list.size();
  std::from_chars(payload.data(), payload.data() + payload.size(), position);
  return UnnamedCode::is_unnamed(name) && position < list.size() ? &list[position] : nullptr;
}

class UserPartitioner final : public Partitioner {
 public:
  UserPartitioner(api::Partitioner code, Schema keys, std::string culprit, RunScope& scope)
      : code_(std::move(code)), keys_(std::move(keys)), culprit_(std::move(culprit)), scope_(scope) {}

  void partition(std::span<const Column> keys, std::size_t rows, std::uint32_t count,
                 std::uint32_t* partitions) override {
    const SharedCells cells = bind_cells(code_.key(), keys_, {{keys.begin(), keys.end()}, rows});
    const std::span tasks(tasks_.get(rows), rows);
    scope_.call(culprit_, [&] { code_.route()(*cells, count, tasks); });
    for (std::size_t row = 0; row < rows; ++row) {
      if (tasks[row] < 0 || tasks[row] >= count) {
        throw Error(ErrorCode::kInvalid, culprit_ + " chose task " + std::to_string(tasks[row]) +
                                             ", but the tasks are 0 to " + std::to_string(count - 1));
      }
      partitions[row] = static_cast<std::uint32_t>(tasks[row]);
    }
  }

 private:
  const api::Partitioner code_;
  const Schema keys_;
  const std::string culprit_;
  RunScope& scope_;
  Scratch<std::int64_t> tasks_;
};

}  // namespace

void UserCode::add(const std::string& name, StepFactory make) { add_factory(steps_, name, std::move(make)); }

void UserCode::add(const std::string& name, PartitionerFactory make) {
  if (name == kHiveBucketPartitioner || name == kExpressionPartitioner || name == kRangePartitioner) {
    throw Error(ErrorCode::kInvalid, "'" + name + "' is the name of a built-in partitioner");
  }
  add_factory(partitioners_, name, std::move(make));
}

void UserCode::begin(UnnamedCode code) {
  unnamed_ = std::move(code);
  routes_.clear();
  scope_ = std::make_unique<RunScope>();
}

api::detail::Recipe UserCode::recipe_of(const proto::Custom& step) const {
  if (const auto* recipe = find_unnamed(unnamed_.steps, step.name(), step.payload())) return *recipe;
  const StepFactory& make = find_factory(steps_, "processor", step.name());
  const api::Steps made =
      scope_->call("the factory of '" + step.name() + "'", [&] { return make(step.payload()); });
  if (made.list().size() != 1 || !made.list()[0]->recipe) {
    throw Error(ErrorCode::kInvalid,
                "what is registered as '" + step.name() + "' is not one step of C++ code");
  }
  api::detail::Recipe recipe = *made.list()[0]->recipe;
  recipe.label = "'" + step.name() + "'";
  return recipe;
}

StepRole UserCode::role_of(const proto::Custom& step) const {
  using enum api::detail::Recipe::Kind;
  const auto kind = recipe_of(step).kind;
  if (kind == kSource || !step.from().empty()) return StepRole::kSource;
  return kind == kSink ? StepRole::kSink : StepRole::kTransform;
}

std::unique_ptr<Stage> UserCode::make_stage(const proto::Custom& step, const StageContext& context) const {
  std::vector<std::string> from(step.from().begin(), step.from().end());
  return make_user_stage(
      std::make_unique<const UserStep>(recipe_of(step), std::move(from), context, *scope_));
}

api::Partitioner UserCode::partitioner_of(const std::string& name, const std::string& payload) const {
  if (const auto* partitioner = find_unnamed(unnamed_.partitioners, name, payload)) return *partitioner;
  const PartitionerFactory& make = find_factory(partitioners_, "partitioner", name);
  return scope_->call("the factory of '" + name + "'", [&] { return make(payload); });
}

void UserCode::check_partitioner(const std::string& name, const std::string& payload,
                                 const Schema& keys) const {
  check_shape(partitioner_of(name, payload).key(), keys);
}

void UserCode::place_partitioner(proto::DagFile::Edge& edge, Schema keys) {
  proto::Descriptor& descriptor = *edge.mutable_partitioner();
  routes_.push_back({descriptor.name(), partitioner_of(descriptor.name(), descriptor.payload()),
                     std::move(keys), "the partitioner from '" + edge.from() + "' to '" + edge.to() + "'"});
  descriptor.set_payload(std::to_string(routes_.size() - 1));
}

void UserCode::add_partitioners(Registry& registry) const {
  for (const Route& placed : routes_) {
    registry.partitioners[placed.name] = [this](const std::string& payload) {
      const Route& route = routes_.at(std::stoul(payload));
      return std::make_unique<UserPartitioner>(route.code, route.keys, route.culprit, *scope_);
    };
  }
}

}  // namespace jaldi
