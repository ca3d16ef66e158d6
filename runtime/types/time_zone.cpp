#include "runtime/types/time_zone.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "runtime/text.h"

namespace jaldi {

struct TimeZone::Rules {
  absl::TimeZone zone;
};

namespace {

/// The machine may have no zone files, and the library finds those installed beside it only through TZDIR.
/// That is set before main() because setenv is not thread-safe.
[[gnu::constructor]] void point_library_at_its_time_zones() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&absl::Now), &library) == 0) return;
  const std::string path = library.dli_fname;
  const std::string zones = path.substr(0, path.rfind('/')) + "/../share/zoneinfo";
  if (access((zones + "/GMT").c_str(), R_OK) == 0) setenv("TZDIR", zones.c_str(), /*replace=*/0);
}

/// A sign, then h, hh, hhmm, hh:mm, hhmmss or hh:mm:ss.
std::optional<int> parse_zone_offset(std::string_view text) {
  constexpr int kLargest = 18 * 3600;
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  std::string digits(text.substr(1));
  if (digits.size() == 1) digits.insert(0, "0");
  if (digits.size() == 8 && digits[2] == ':' && digits[5] == ':') digits.erase(5, 1);
  if (digits.size() % 2 == 1 && digits[2] == ':') digits.erase(2, 1);
  if (digits.empty() || digits.size() > 6 || digits.size() % 2 != 0 ||
      digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  digits.resize(6, '0');
  const int packed = std::stoi(digits);
  const int seconds = packed / 10'000 * 3600 + packed / 100 % 100 * 60 + packed % 100;
  if (digits[2] > '5' || digits[4] > '5' || seconds > kLargest) return std::nullopt;
  return text[0] == '-' ? -seconds : seconds;
}

/// The library would open any path, and every name of the database starts with a capital.
bool may_name_region(std::string_view id) {
  return !id.empty() && id[0] >= 'A' && id[0] <= 'Z' && std::ranges::all_of(id, [](unsigned char c) {
    return std::isalnum(c) || c == '/' || c == '_' || c == '+' || c == '-';
  });
}

/// What TZ or /etc/localtime calls it.
std::string machine_zone_id() {
  constexpr std::string_view kFolder = "zoneinfo/";
  const char* variable = std::getenv("TZ");  // NOLINT(concurrency-mt-unsafe)
  std::error_code not_a_link;
  const std::string id = variable ? variable + (*variable == ':')
                                  : std::filesystem::read_symlink("/etc/localtime", not_a_link).string();
  const std::size_t folder = id.find(kFolder);
  return folder == std::string::npos ? id : id.substr(folder + kFolder.size());
}

}  // namespace

std::string offset_text(int offset) {
  const int size = std::abs(offset);
  char text[32];
  std::snprintf(text, sizeof text, "%c%02d:%02d:%02d", offset < 0 ? '-' : '+', size / 3600, size / 60 % 60,
                size % 60);
  return {text, size % 60 == 0 ? 6U : 9U};
}

TimeZone TimeZone::fixed(int offset, std::string id) {
  TimeZone zone;
  zone.id_ = std::move(id);
  zone.offset_ = offset;
  return zone;
}

std::optional<TimeZone> TimeZone::find(std::string_view id) {
  if (id == "Z" || id == "Etc/UTC") return fixed(0, std::string(id));
  for (const std::string prefix : {"UTC", "GMT", "UT", ""}) {
    if (!id.starts_with(prefix) || id.empty()) continue;
    if (id == prefix) return fixed(0, prefix);
    if (const auto offset = parse_zone_offset(id.substr(prefix.size())))
      return fixed(*offset, *offset != 0 ? prefix + offset_text(*offset) : prefix.empty() ? "Z" : prefix);
  }
  Rules rules;
  if (!may_name_region(id) || !absl::LoadTimeZone(std::string(id), &rules.zone)) return std::nullopt;
  TimeZone zone = fixed(0, std::string(id));
  zone.rules_ = std::make_shared<const Rules>(rules);
  return zone;
}

TimeZone TimeZone::named(std::string_view id) {
  if (trim(id).empty() || equals_ignoring_case(id, "LOCAL")) {
    if (auto zone = find(machine_zone_id())) return *zone;
    TimeZone unnamed = fixed(0, "localtime");
    unnamed.rules_ = std::make_shared<const Rules>(absl::LocalTimeZone());
    absl::TimeZone::CivilTransition change;
    return unnamed.rules_->zone.NextTransition(absl::InfinitePast(), &change) ? unnamed : TimeZone();
  }
  if (auto zone = find(id)) return *zone;
  throw Error(ErrorCode::kInvalid, "unknown time zone '" + std::string(id) + "'", {},
              "a zone is written as Europe/Paris, UTC or GMT+05:30");
}

int TimeZone::ruled_offset_at(std::int64_t utc_seconds) const {
  return rules_->zone.At(absl::FromUnixSeconds(utc_seconds)).offset;
}

int TimeZone::ruled_offset_of_local(std::int64_t local_seconds) const {
  const absl::Time instant = rules_->zone.At(absl::CivilSecond(1970) + local_seconds).pre;
  return static_cast<int>(local_seconds - absl::ToUnixSeconds(instant));
}

std::string TimeZone::abbreviation_at(std::int64_t utc_seconds) const {
  if (rules_) return rules_->zone.At(absl::FromUnixSeconds(utc_seconds)).zone_abbr;
  return id_ == "Etc/UTC" ? "UTC" : id_;
}

Int128 TimeZone::to_local(Int128 utc) const { return utc + offset_at(whole_seconds(utc)) * kNanosPerSecond; }

Int128 TimeZone::to_utc(Int128 local) const {
  return local - offset_of_local(whole_seconds(local)) * kNanosPerSecond;
}

}  // namespace jaldi
