#include <algorithm>

#include "planner/catalog/location.h"
#include "planner/session/commands.h"
#include "runtime/io/uri.h"

namespace jaldi {
namespace {

using ResourceKind = command::Resource::Kind;

std::vector<std::string>& resources_of(ResourceKind kind, SessionState& session) {
  if (kind == ResourceKind::kFile) return session.added_files;
  return kind == ResourceKind::kJar ? session.added_jars : session.added_archives;
}

/// Such as ivy://group:module:version stay as they are written.
std::string resource_location(const ast::Text& path) {
  return path.value.starts_with("ivy:") ? path.value : absolute_location(path.value);
}

void add_resource(ResourceKind kind, const ast::Text& path, const StatementContext& context) {
  SessionState& session = context.session;
  const std::string location = resource_location(path);
  if (kind == ResourceKind::kJar && Plugin::is_library(location)) return session.additions.add_jar(location);
  if (kind == ResourceKind::kJar) {
    // A jar is never opened, so a script runs without the cluster's jars at hand.
    context.warn(Error(ErrorCode::kUnsupported, "a Java jar is not loaded; the common SerDes are built in",
                       path.span));
  } else if (!session.files().status(location)) {
    throw Error(ErrorCode::kFile, location + ": no such file or folder", path.span);
  }
  std::vector<std::string>& added = resources_of(kind, session);
  if (std::ranges::count(added, location) == 0) added.push_back(location);
}

}  // namespace

void execute(const command::Resource& resource, const StatementContext& context) {
  using enum command::Resource::Action;
  if (resource.action == kAdd) {
    for (const ast::Text& path : resource.paths) add_resource(resource.kind, path, context);
    return;
  }
  const auto is_named = [&](const std::string& location) {
    return resource.paths.empty() || std::ranges::count(resource.paths, location, resource_location) > 0;
  };
  std::vector<std::string>& added = resources_of(resource.kind, context.session);
  if (resource.action == kDelete) {
    std::erase_if(added, is_named);
    return context.session.additions.follow_jars();
  }
  std::vector<std::string> listed;
  std::ranges::copy_if(added, std::back_inserter(listed), is_named);
  context.yield_column("resource", listed);
}

}  // namespace jaldi
