#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <memory>

#include "jaldi/session.h"

// How jaldi's threads and the interpreter keep out of each other's way.

namespace jaldi::python {

namespace nb = nanobind;

/// Any thread may copy and drop it without the GIL.
using SharedObject = std::shared_ptr<nb::object>;
SharedObject share(nb::object object);

/// What a callback raised, on its way through the engine.
class Raised : public std::runtime_error {
 public:
  explicit Raised(const nb::python_error& error);
  SharedObject exception;
};

[[noreturn]] void throw_to_engine(const nb::python_error& error);

/// For calls from jaldi's threads.
template <typename Action>
auto with_gil(Action action) {
  const nb::gil_scoped_acquire gil;
  try {
    return action();
  } catch (const nb::python_error& error) {
    throw_to_engine(error);
  }
}

/// For all that may wait for those threads. The caller has the GIL.
template <typename Action>
auto without_gil(Action action) {
  const nb::gil_scoped_release released;
  return action();
}

/// Has jaldi's errors raised as the classes of jaldi.errors.
void translate_errors();

/// A function of the package's own Python code.
nb::object helper(const char* module, const char* name);

void bind_rows(nb::module_& module);
void bind_dags(nb::module_& module);
void bind_sessions(nb::module_& module);

}  // namespace jaldi::python
