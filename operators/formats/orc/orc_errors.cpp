#include "operators/formats/orc/orc_errors.h"

#include "operators/formats/damage.h"
#include "runtime/error.h"

namespace jaldi {

void throw_damaged(std::string_view cause) { throw Damage(std::string(cause)); }

void rethrow_in_context(const std::string& context) {
  try {
    throw;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kIo || error.code() == ErrorCode::kFile) throw;
    throw Error(error.code(), context + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::kOutOfMemory, context + ": out of memory");
  } catch (const std::exception& failure) {
    throw Error(ErrorCode::kData, context + ": " + failure.what());
  }
}

}  // namespace jaldi
