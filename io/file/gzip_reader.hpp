// Unpacks the gzip data that runs from an offset to a file's end.
#pragma once

#include <memory>
#include <string>

#include "io/file/input_file.hpp"

struct z_stream_s;

namespace sdfbake {

// zlib's gzread is not used: since 1.3.2 it can miss a cut in the closing checksum.
class GzipReader {
 public:
  GzipReader(const InputFile& file, uint64_t offset);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  // Returns fewer bytes only at the end of sound data. Fails if it is truncated or damaged.
  size_t read(char* into, size_t bytes);

 private:
  bool starts_member(uint64_t offset) const;

  const InputFile& file_;
  uint64_t offset_;  // of what follows `packed_`
  std::string packed_;
  std::unique_ptr<z_stream_s> stream_;
  bool ended_ = false;
};

}  // namespace sdfbake
