// Decodes the samples of a dense file, in the file's order.
#pragma once

#include <optional>
#include <span>

#include "core/support/buffer.hpp"
#include "io/field/dense/dense_array.hpp"
#include "io/file/gzip_reader.hpp"
#include "io/file/input_file.hpp"
#include "io/file/word_reader.hpp"

namespace sdfbake {

class SampleStream {
 public:
  // Fails unless the file's size agrees with the array's, so dims that pass are safe to allocate.
  SampleStream(const InputFile& file, const DenseArray& array);

  // T is int32_t for an array of that, and float for the others.
  template <class T>
  void read(std::span<T> samples);
  // Fails if there are more samples.
  void finish();

 private:
  void read_bytes(void* into, size_t bytes);

  const InputFile& file_;
  DenseArray array_;
  WordReader words_;
  std::optional<GzipReader> gzip_;
};

}  // namespace sdfbake
