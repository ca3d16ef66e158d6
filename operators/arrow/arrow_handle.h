#pragma once

#include <utility>

#include "jaldi/arrow_abi.h"

namespace jaldi {

/// Owns an ArrowSchema, ArrowArray or ArrowArrayStream, and releases it in the end if it has been filled.
template <typename Struct>
class ArrowHandle {
 public:
  ArrowHandle() = default;
  /// Takes it over, and leaves it marked as released.
  explicit ArrowHandle(Struct* other) : struct_(*other) { other->release = nullptr; }
  ArrowHandle(ArrowHandle&& other) noexcept : ArrowHandle(other.get()) {}
  ArrowHandle& operator=(ArrowHandle&& other) noexcept {
    std::swap(struct_, other.struct_);
    return *this;
  }
  ~ArrowHandle() {
    if (struct_.release) struct_.release(&struct_);
  }

  explicit operator bool() const { return struct_.release != nullptr; }
  [[nodiscard]] Struct* get() { return &struct_; }
  [[nodiscard]] const Struct* get() const { return &struct_; }
  const Struct& operator*() const { return struct_; }
  const Struct* operator->() const { return &struct_; }
  void move_to(Struct* out) { *out = std::exchange(struct_, {}); }

 private:
  Struct struct_{};
};

}  // namespace jaldi
