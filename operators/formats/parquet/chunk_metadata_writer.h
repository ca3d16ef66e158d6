#pragma once

#include "operators/formats/parquet/chunk_encoder.h"
#include "operators/formats/parquet/thrift_writer.h"

// What a file says of a column chunk that has been written.

namespace jaldi {

/// A chunk, and where its parts went.
struct PlacedChunk {
  const WrittenLeaf* leaf;
  EncodedChunk chunk;
  FileRange pages;
  FileRange bloom_filter;
  FileRange column_index;
  FileRange offset_index;
};

/// Appends nothing if some page has values but no bounds.
void append_column_index(const PlacedChunk& placed, ByteBuffer& out);
void append_offset_index(const PlacedChunk& placed, ByteBuffer& out);

/// The fields of the footer's ColumnChunk.
void write_column_chunk(const PlacedChunk& placed, PageCodec codec, ThriftWriter& fields);

/// The size of the chunk's pages with their headers, were they not compressed.
std::uint64_t inflated_size_of(const EncodedChunk& chunk);

}  // namespace jaldi
