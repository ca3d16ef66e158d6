#pragma once

#include "operators/formats/format.h"

namespace jaldi {

// Hive's SerDes, whose tables declare their columns.
const Format& multi_delimit_format();
const Format& open_csv_format();
const Format& regex_format();
const Format& hive_json_format();
const Format& openx_json_format();
const Format& avro_format();

// Files as people save them, whose layout and types are inferred.
const Format& csv_format();
const Format& json_format();

}  // namespace jaldi
