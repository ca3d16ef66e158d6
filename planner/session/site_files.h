#pragma once

#include <functional>

#include "runtime/settings.h"

namespace jaldi {

using SiteProperties = std::map<std::string, std::string, std::less<>>;

/// The folder that HIVE_CONF_DIR names, or else HIVE_HOME's.
std::optional<std::string> hive_configuration_folder();

/// The site files in HADOOP_CONF_DIR, then hive-default.xml and hive-site.xml, then `given`, each overriding
/// the last. Throws kInvalid, with the file and line, if one is not a Hadoop configuration. `warn` gets a few
/// lines a file at most, each beginning with its place.
Settings read_site_files(const Settings& given, const std::function<void(const std::string&)>& warn);

/// With ${name} replaced as Hadoop does it: by a Java property, by env.NAME or env.NAME:-default, or by one
/// of `properties`. Throws kLimit if they refer to one another without end.
std::string expand_properties(std::string_view value, const SiteProperties& properties);

}  // namespace jaldi
