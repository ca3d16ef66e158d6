#include "planner/session/site_files.h"

#include <algorithm>
#include <pugixml.hpp>

#include "planner/session/session_state.h"
#include "planner/sql/substitution.h"
#include "runtime/environment.h"
#include "runtime/hive_settings.h"
#include "runtime/io/paths.h"
#include "runtime/io/uri.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxIncludeDepth = 16;
constexpr std::size_t kMostSiteWarnings = 3;

struct SiteFile {
  std::string path;
  std::string text;

  [[nodiscard]] std::string place(std::ptrdiff_t offset) const {
    const std::string_view before = std::string_view(text).substr(0, std::max<std::ptrdiff_t>(offset, 0));
    return path + ":" + std::to_string(1 + std::ranges::count(before, '\n')) + ": ";
  }
};

std::string_view local_name(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

/// Hadoop takes each part of a property as an element or as an attribute.
std::optional<std::string> property_part(pugi::xml_node property, const char* name) {
  const pugi::xml_node element = property.child(name);
  const pugi::xml_attribute attribute = property.attribute(name);
  if (!element && !attribute) return std::nullopt;
  std::string text = attribute.value();
  for (const pugi::xml_node piece : element.children()) text += piece.value();
  return std::string(trim(text));
}

class SiteReader {
 public:
  explicit SiteReader(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  void read_folder(const std::string& folder, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (const std::string path = child_location(folder, name); files_->status(path)) read_file(path, 0);
    }
  }

  void check_folder(const char* variable) {
    const std::optional<std::string> folder = nonempty_environment_variable(variable);
    if (folder && !files_->status(*folder).value_or(FileStatus()).is_directory)
      warn_("warning: " + std::string(variable) + " names '" + *folder + "', which is not a folder");
  }

  Settings settings_under(const Settings& given) {
    SiteProperties written = given.overrides();
    for (const auto& [name, entry] : entries_) written.emplace(name, entry.value);
    Settings settings;
    for (const auto& [name, entry] : entries_) {
      if (!given.is_set(name)) apply(name, entry, written, settings);
    }
    for (const auto& [name, value] : given.overrides()) settings.set(name, expand_properties(value, written));
    for (const auto& [path, count] : warnings_) {
      if (count > kMostSiteWarnings)
        warn_(path + ": warning: " + count_of(count - kMostSiteWarnings, "more setting") + " without effect");
    }
    check_location_map(settings);
    return settings;
  }

 private:
  struct Entry {
    std::string value;
    bool is_final = false;
    std::shared_ptr<const SiteFile> file;
    std::ptrdiff_t offset = 0;
  };

  void read_file(const std::string& path, std::size_t depth) {
    const auto file = std::make_shared<const SiteFile>(SiteFile{path, read_whole_file(*files_, path)});
    if (trim(file->text).empty()) return;
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(file->text.data(), file->text.size());
    if (!parsed) {
      throw Error(ErrorCode::kInvalid,
                  file->place(parsed.offset) + "bad XML: " + to_lower(parsed.description()));
    }
    const pugi::xml_node root = document.document_element();
    if (depth == 0 && local_name(root) != "configuration")
      throw Error(ErrorCode::kInvalid, file->place(root.offset_debug()) + "expected <configuration>");
    read_children(document, file, depth);
  }

  void read_children(pugi::xml_node parent, const std::shared_ptr<const SiteFile>& file, std::size_t depth) {
    if (depth > kMaxIncludeDepth) {
      throw Error(ErrorCode::kLimit, file->place(parent.offset_debug()) +
                                         "configurations and includes nest more than " +
                                         std::to_string(kMaxIncludeDepth) + " deep");
    }
    for (const pugi::xml_node node : parent.children()) {
      const std::string_view name = local_name(node);
      if (name == "configuration") read_children(node, file, depth + 1);
      if (name == "property") read_property(node, file);
      if (name == "include") read_include(node, file, depth);
    }
  }

  void read_include(pugi::xml_node include, const std::shared_ptr<const SiteFile>& file, std::size_t depth) {
    std::string path = include.attribute("href").value();
    if (const std::optional<Uri> uri = Uri::parse(path); uri && uri->scheme == "file") path = uri->path;
    if (!path.starts_with('/')) path = child_location(parent_location(file->path), path);
    if (!files_->status(path).value_or(FileStatus{.is_directory = true}).is_directory)
      return read_file(path, depth + 1);
    const pugi::xml_node fallback =
        include.find_child([](pugi::xml_node node) { return local_name(node) == "fallback"; });
    if (!fallback)
      throw Error(ErrorCode::kFile,
                  file->place(include.offset_debug()) + "cannot include '" + path + "': no such file");
    read_children(fallback, file, depth + 1);
  }

  void read_property(pugi::xml_node property, const std::shared_ptr<const SiteFile>& file) {
    const std::optional<std::string> name = property_part(property, "name");
    const std::optional<std::string> value = property_part(property, "value");
    // As in Hadoop, an empty value sets nothing.
    if (!name || name->empty() || !value || value->empty()) return;
    const SettingInfo* info = find_setting(*name);
    Entry& entry = entries_[info ? std::string(info->name) : *name];
    if (!entry.is_final)
      entry = {*value, property_part(property, "final") == "true", file, property.offset_debug()};
  }

  void apply(const std::string& name, const Entry& entry, const SiteProperties& written, Settings& settings) {
    std::optional<Error> warning;
    try {
      const std::string value = expand_properties(entry.value, written);
      settings.set(name, value);
      warning = setting_warning(name, value);
    } catch (const Error& error) {
      warning = Error(error.code(), error.what() + std::string(", so it is ignored"));
    }
    if (warning && ++warnings_[entry.file->path] <= kMostSiteWarnings)
      warn_(entry.file->place(entry.offset) + "warning: " + render_error(*warning, {}));
  }

  std::function<void(const std::string&)> warn_;
  std::shared_ptr<FileSystem> files_ = make_local_file_system();
  std::map<std::string, Entry> entries_;
  /// How many each file has earned.
  std::map<std::string, std::size_t> warnings_;
};

std::optional<std::string> environment_value(std::string_view reference) {
  const std::size_t fallback = reference.find('-');
  if (fallback == std::string_view::npos) return environment_variable(reference);
  const std::string_view name = reference.substr(0, fallback);
  return (name.ends_with(':') ? nonempty_environment_variable(name.substr(0, fallback - 1))
                              : environment_variable(name))
      .value_or(std::string(reference.substr(fallback + 1)));
}

}  // namespace

std::optional<std::string> hive_configuration_folder() {
  if (auto folder = nonempty_environment_variable("HIVE_CONF_DIR")) return folder;
  const std::optional<std::string> home = nonempty_environment_variable("HIVE_HOME");
  return home ? std::optional(child_location(*home, "conf")) : std::nullopt;
}

Settings read_site_files(const Settings& given, const std::function<void(const std::string&)>& warn) {
  SiteReader reader(warn);
  reader.check_folder("HADOOP_CONF_DIR");
  reader.check_folder("HIVE_CONF_DIR");
  if (const auto folder = nonempty_environment_variable("HADOOP_CONF_DIR")) {
    reader.read_folder(*folder, {"core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml",
                                 "tez-site.xml", "hive-site.xml"});
  }
  if (const auto folder = hive_configuration_folder())
    reader.read_folder(*folder, {"tez-site.xml", "hive-default.xml", "hive-site.xml"});
  return reader.settings_under(given);
}

std::string expand_properties(std::string_view value, const SiteProperties& properties) {
  const auto lookup = [&](std::string_view name) -> std::optional<std::string> {
    if (take_prefix(name, "env.") || take_prefix(name, "env:")) return environment_value(name);
    if (!take_prefix(name, "system:")) take_prefix(name, "hiveconf:");
    const auto java = java_properties();
    if (const auto found = java.find(name); found != java.end()) return found->second;
    const SettingInfo* info = find_setting(name);
    const auto found = properties.find(info ? info->name : name);
    return found == properties.end() ? std::nullopt : std::optional(found->second);
  };
  try {
    return SubstitutedText(value, lookup).text();
  } catch (const Error& error) {
    // Its span points into the value, which nobody is shown.
    throw Error(error.code(), error.what());
  }
}

}  // namespace jaldi
