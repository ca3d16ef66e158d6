#include "tests/operators/join/join_case.h"

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"

namespace jaldi::testing {
namespace {

using Join = proto::HashJoin;

enum class Truth { kFalse, kUnknown, kTrue };

Truth compare(const JoinCase& join, const Row& probe, const Row& build) {
  const std::size_t keys = join.key_types.size();
  Truth truth = Truth::kTrue;
  for (std::size_t key = 0; key < keys; ++key) {
    if (join.null_safe[key] || !(probe[key].is_null() || build[key].is_null())) {
      if (probe[key] != build[key]) return Truth::kFalse;
    } else if (join.null_aware && key + 1 == keys) {
      truth = Truth::kUnknown;
    } else {
      return Truth::kFalse;
    }
  }
  const bool holds = !join.has_condition || (!probe[keys].is_null() && probe[keys] < build[keys]);
  return holds ? truth : Truth::kFalse;
}

Row joined(Row left, const Row& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

void conclude_probe_row(Join::Type type, const Row& row, Truth truth, Rows& out) {
  if (type == Join::MARK) {
    out.push_back(joined(row, {truth == Truth::kUnknown ? Value() : Value::boolean(truth == Truth::kTrue)}));
  } else if (type == Join::PROBE_SEMI || type == Join::PROBE_ANTI) {
    if (truth == (type == Join::PROBE_SEMI ? Truth::kTrue : Truth::kFalse)) out.push_back(row);
  } else if (type == Join::PROBE_OUTER || type == Join::FULL_OUTER || type == Join::SINGLE) {
    if (truth == Truth::kFalse) out.push_back(joined(row, Row(row.size())));
  }
}

void conclude_build_row(Join::Type type, const Row& row, bool has_match, Rows& out) {
  if (type == (has_match ? Join::BUILD_SEMI : Join::BUILD_ANTI)) out.push_back(row);
  if (!has_match && (type == Join::BUILD_OUTER || type == Join::FULL_OUTER)) {
    out.push_back(joined(Row(row.size()), row));
  }
}

Rows selected(Rows rows, const std::vector<std::uint32_t>& columns) {
  for (Row& row : rows) {
    Row narrowed;
    for (const std::uint32_t column : columns) narrowed.push_back(row[column]);
    row = std::move(narrowed);
  }
  return rows;
}

}  // namespace

Schema JoinCase::schema() const {
  Schema fields;
  for (const Type& key : key_types) fields.push_back({"key" + std::to_string(fields.size()), key});
  fields.push_back({"number", TypeKind::kInt});
  fields.push_back({"payload", payload});
  return fields;
}

proto::HashJoin JoinCase::step() const {
  Join step;
  step.set_type(type);
  step.set_build("build");
  step.set_null_aware(null_aware);
  step.set_mark("mark");
  const std::size_t keys = key_types.size();
  for (std::size_t index = 0; index < keys; ++index) {
    Join::Key& key = *step.add_key();
    *key.mutable_probe() = *key.mutable_build() = to_proto(Expr::column(index, key_types[index]));
    key.set_null_safe(null_safe[index]);
  }
  if (has_condition) {
    *step.mutable_condition() = to_proto(make_call(
        calls::kLess, {Expr::column(keys, TypeKind::kInt), Expr::column(2 * keys + 2, TypeKind::kInt)}));
  }
  if (select) step.mutable_select()->mutable_column()->Add(select->begin(), select->end());
  return step;
}

std::size_t JoinCase::offered_columns() const {
  const std::size_t side = key_types.size() + 2;
  return type <= Join::SINGLE ? 2 * side : side + (type == Join::MARK ? 1 : 0);
}

bool JoinCase::preserves_build() const {
  return type == Join::BUILD_OUTER || type == Join::FULL_OUTER || type == Join::BUILD_SEMI ||
         type == Join::BUILD_ANTI;
}

std::optional<Rows> JoinCase::expected() const {
  Rows out;
  std::vector<bool> has_match(build.size());
  for (const Row& row : probe) {
    Truth best = Truth::kFalse;
    for (std::size_t other = 0; other < build.size(); ++other) {
      const Truth truth = compare(*this, row, build[other]);
      if (truth == Truth::kTrue) {
        if (type == Join::SINGLE && best == Truth::kTrue) return std::nullopt;
        if (type <= Join::SINGLE) out.push_back(joined(row, build[other]));
        has_match[other] = true;
      }
      best = std::max(best, truth);
    }
    conclude_probe_row(type, row, best, out);
  }
  for (std::size_t row = 0; row < build.size(); ++row)
    conclude_build_row(type, build[row], has_match[row], out);
  return sorted(select ? selected(std::move(out), *select) : std::move(out));
}

}  // namespace jaldi::testing
