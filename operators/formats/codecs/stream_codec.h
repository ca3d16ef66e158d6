#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

// Codecs for data whose size is not known beforehand. None is thread-safe.

namespace jaldi {

enum class StreamCodec { kGzip, kZlib, kBzip2, kZstd, kLz4Frame };

/// Goes on from one member of a stream to the next, and tells gzip from zlib by the header.
class StreamInflater {
 public:
  enum class State { kWithinMember, kAfterMember, kDamaged };

  virtual ~StreamInflater() = default;
  /// Takes from the front of `input`, fills the front of `output`, and leaves in both what remains. If it
  /// does neither, it needs more input.
  virtual State inflate(std::string_view& input, std::span<char>& output) = 0;
};

std::unique_ptr<StreamInflater> make_stream_inflater(StreamCodec codec);

/// Compresses at the level that Hadoop does.
class StreamDeflater {
 public:
  using Sink = std::function<void(std::string_view)>;

  virtual ~StreamDeflater() = default;
  /// Gives `sink` as much of the stream as is ready, which after the last bytes is all of it.
  void write(std::string_view bytes, bool are_last, const Sink& sink);

 private:
  /// Moves `input` and `output` on as an inflater does, and returns whether the stream is whole.
  virtual bool deflate(std::string_view& input, std::span<char>& output, bool is_last) = 0;
};

/// LZ4 frames are only read.
std::unique_ptr<StreamDeflater> make_stream_deflater(StreamCodec codec);

}  // namespace jaldi
