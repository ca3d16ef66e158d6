#pragma once

#include <new>

namespace jaldi {

/// Owns the working memory of a codec's C library.
template <typename Context, auto kFree>
class CodecContext {
 public:
  /// The libraries give null when they have no memory.
  explicit CodecContext(Context* context) : context_(context) {
    if (context == nullptr) throw std::bad_alloc();
  }
  CodecContext(const CodecContext&) = delete;
  ~CodecContext() { kFree(context_); }

  [[nodiscard]] Context* get() const { return context_; }

 private:
  Context* context_;
};

}  // namespace jaldi
