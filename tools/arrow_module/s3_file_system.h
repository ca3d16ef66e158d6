#pragma once

#include "runtime/io/file_system.h"
#include "runtime/io/s3_connection.h"

namespace jaldi {

std::shared_ptr<FileSystem> make_s3_file_system(const S3Connection& connection);

}  // namespace jaldi
