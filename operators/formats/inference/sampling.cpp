#include "operators/formats/inference/sampling.h"

#include "operators/formats/properties.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kDefaultSampleBytes = 1 << 20;
/// The least that is read of a file, or at one place.
constexpr std::uint64_t kStretchBytes = 16 << 10;
constexpr std::uint64_t kMostStretches = 16;

}  // namespace

std::vector<SampledFile> choose_sampled_files(std::span<const FileStatus> data,
                                              const FormatProperties& properties) {
  std::vector<SampledFile> filled;
  std::uint64_t total = 0;
  for (const FileStatus& file : data) {
    if (file.size > 0) filled.push_back({file.path, UINT64_MAX});
    total += file.size;
  }
  const std::uint64_t bytes = count_property(properties, "jaldi.files.sample.bytes", kDefaultSampleBytes);
  if (bytes == 0 || filled.empty()) return filled;
  const std::uint64_t usual_bytes =
      std::clamp<std::uint64_t>(total / filled.size(), kStretchBytes / 4, kStretchBytes);
  const std::size_t count = std::clamp<std::uint64_t>(bytes / usual_bytes, 1, filled.size());
  std::vector<SampledFile> chosen;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t index = i * (filled.size() - 1) / std::max<std::size_t>(count - 1, 1);
    chosen.push_back({filled[index].path, total <= bytes ? bytes : std::max(bytes / count, kStretchBytes)});
  }
  return chosen;
}

std::vector<Sample> choose_samples(ByteRange body, bool can_seek, std::uint64_t bytes,
                                   absl::FunctionRef<std::optional<std::uint64_t>(std::uint64_t)> row_start) {
  const std::uint64_t head = bytes / 2;
  const std::uint64_t stretches = std::min(head / kStretchBytes, kMostStretches);
  if (!can_seek || body.size() <= bytes || stretches == 0) return {{body, bytes}};
  std::vector<Sample> samples{{body, head}};
  const std::uint64_t stretch = head / stretches;
  const std::uint64_t step = (body.size() - head) / stretches;
  for (std::uint64_t left = stretches; left > 0; --left) {
    if (const auto start = row_start(body.end - (left - 1) * step - stretch))
      samples.push_back({{*start, body.end}, stretch});
  }
  return samples;
}

}  // namespace jaldi
