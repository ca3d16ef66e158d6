#pragma once

#include "operators/formats/codecs/decompressor.h"

namespace jaldi {

std::unique_ptr<Decompressor> make_snappy_decompressor();

}  // namespace jaldi
