#include "operators/formats/byte_cursor.h"

#include <string>

namespace jaldi {

void ByteCursor::throw_malformed() const { throw Damage(std::string(subject_) + " is malformed"); }
void ByteCursor::throw_truncated() const { throw Truncated(std::string(subject_) + " ends too soon"); }

}  // namespace jaldi
