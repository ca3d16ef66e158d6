#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "operators/expression/logic.h"
#include "operators/functions/families.h"
#include "runtime/types/time_zone.h"

namespace jaldi {
namespace {

using enum TypeKind;

/// To the millisecond, as in Hive.
Expr wall_clock(const CallContext& context) {
  const std::chrono::nanoseconds utc =
      std::chrono::floor<std::chrono::milliseconds>(context.now.time_since_epoch());
  return Expr::literal(Value::integer(TimeZone::named(context.time_zone()).to_local(utc.count())),
                       kTimestamp);
}

Expr today(const CallContext& context) { return make_cast(wall_clock(context), kDate); }

Expr database_name(const CallContext& context) {
  if (context.database.empty()) throw Error(ErrorCode::kInvalid, "there is no current database here");
  return Expr::string(context.database);
}

Expr user_name(const CallContext& context) {
  if (!context.user.empty()) return Expr::string(context.user);
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> texts{};
  getpwuid_r(geteuid(), &entry, texts.data(), texts.size(), &found);
  return Expr::string(found ? found->pw_name : std::to_string(geteuid()));
}

Expr group_names(const CallContext& /*context*/) {
  std::vector<gid_t> ids(std::max(getgroups(0, nullptr), 0));
  ids.resize(std::max(getgroups(static_cast<int>(ids.size()), ids.data()), 0));
  std::erase(ids, getegid());
  ids.insert(ids.begin(), getegid());
  std::vector<Value> names;
  std::vector<char> texts(1 << 16);
  for (const gid_t id : ids) {
    group entry{};
    group* found = nullptr;
    getgrgid_r(id, &entry, texts.data(), texts.size(), &found);
    names.push_back(Value::string(found ? found->gr_name : std::to_string(id)));
  }
  return Expr::literal(Value::list(std::move(names)), Type::array(kString));
}

void add_constant(FunctionRegistry& registry, std::string_view name, Expr (*value)(const CallContext&),
                  std::string_view help) {
  registry.add_rewrite(
      name,
      [value](Arguments& arguments, const CallContext& context) {
        return arguments.empty() ? value(context) : Expr();
      },
      help);
}

}  // namespace

void register_context_functions(FunctionRegistry& registry) {
  add_constant(registry, "current_timestamp", wall_clock,
               "current_timestamp(): when the statement began, on the clocks of hive.local.time.zone.");
  add_constant(registry, "current_date", today, "current_date(): the date of current_timestamp().");
  add_constant(registry, "current_database", database_name, "current_database(): the database in use.");
  registry.add_alias("current_schema", "current_database");
  add_constant(registry, "current_user", user_name,
               "current_user(): the account that jaldi runs under, or a server's client's name.");
  registry.add_alias("logged_in_user", "current_user");
  add_constant(
      registry, "current_catalog", [](const CallContext&) { return Expr::string("hive"); },
      "current_catalog(): 'hive', the only catalog.");
  add_constant(
      registry, "version", [](const CallContext&) { return Expr::string("4.1.0 jaldi"); },
      "version(): the version of Hive whose answers are given, and then 'jaldi'.");
  registry.add_alias("buildversion", "version");
  add_constant(registry, "current_groups", group_names, "current_groups(): the groups of current_user().");
  add_constant(
      registry, "current_authorizer", [](const CallContext&) { return Expr::literal({}, kString); },
      "current_authorizer(): NULL, as there is none.");
}

}  // namespace jaldi
