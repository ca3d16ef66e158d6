#pragma once

#include "operators/arrow/arrow_handle.h"
#include "tools/python/native/interpreter.h"

// Arrow's PyCapsule interface.

namespace jaldi::python {

template <typename Struct>
inline constexpr const char* kCapsuleName = std::is_same_v<Struct, ArrowSchema>  ? "arrow_schema"
                                            : std::is_same_v<Struct, ArrowArray> ? "arrow_array"
                                                                                 : "arrow_array_stream";

template <typename Struct>
nb::capsule to_capsule(ArrowHandle<Struct> handle) {
  auto* moved = new Struct;
  handle.move_to(moved);
  return nb::capsule(moved, kCapsuleName<Struct>, [](void* held) noexcept {
    const std::unique_ptr<Struct> freed(static_cast<Struct*>(held));
    const ArrowHandle released(freed.get());
  });
}

template <typename Struct>
ArrowHandle<Struct> from_capsule(nb::handle capsule) {
  void* held = PyCapsule_GetPointer(capsule.ptr(), kCapsuleName<Struct>);
  if (!held) throw nb::python_error();
  return ArrowHandle(static_cast<Struct*>(held));
}

/// Of anything that jaldi.frames.as_stream takes.
inline ArrowHandle<ArrowArrayStream> stream_of(nb::handle data) {
  return from_capsule<ArrowArrayStream>(helper("frames", "as_stream")(data).attr("__arrow_c_stream__")());
}

}  // namespace jaldi::python
