#include "runtime/error.h"
#include "tools/api/errors.h"
#include "tools/python/native/interpreter.h"

namespace jaldi::python {
namespace {

void raise(const api::Error& error) {
  // The message may quote any bytes of the user's.
  const nb::object text = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
  const nb::object raised = helper("errors", "error_for")(static_cast<int>(error.code()), text);
  try {
    if (error.cause()) std::rethrow_exception(error.cause());
  } catch (const Raised& cause) {
    raised.attr("__cause__") = *cause.exception;
  } catch (...) {  // Only Python's own exceptions can be a cause.
  }
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

}  // namespace

SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

Raised::Raised(const nb::python_error& error)
    : std::runtime_error(nb::str(helper("errors", "summary_of")(error.value())).c_str()),
      exception(share(nb::borrow(error.value()))) {}

void throw_to_engine(const nb::python_error& error) {
  if (error.matches(helper("errors", "RetryableError"))) throw api::RetryableError(Raised(error).what());
  throw Raised(error);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const api::Error& error) {
      raise(error);
    } catch (const Error&) {
      raise(public_error());
    }
  });
}

nb::object helper(const char* module, const char* name) {
  return nb::module_::import_(("jaldi." + std::string(module)).c_str()).attr(name);
}

}  // namespace jaldi::python

NB_MODULE(_native, module) {
  using namespace jaldi::python;  // NOLINT(google-build-using-namespace)
  // A callback that refers to its own connection is a cycle that the collector cannot see, which is no fault.
  nb::set_leak_warnings(false);
  module.attr("version") = JALDI_VERSION;
  translate_errors();
  bind_rows(module);
  bind_dags(module);
  bind_sessions(module);
}
