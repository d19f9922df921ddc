// Decodes the samples of a dense file, in the file's order.
#pragma once

#include <memory>
#include <span>

#include "core/buffer.hpp"
#include "io/field/dense_array.hpp"
#include "io/field/input_file.hpp"

struct gzFile_s;

namespace sdfbake {

// The words of a text file, which blanks or commas part.
class WordReader {
 public:
  WordReader(const InputFile& file, uint64_t offset, uint64_t line);

  // Empty at the end of the file. Valid until the next call.
  std::string_view next();
  // The next word, which must be a number; `what` names it in messages.
  template <class T>
  T number(std::string_view what);

  uint64_t offset() const { return window_offset_ + at_; }
  uint64_t line() const { return line_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void slide();

  const InputFile& file_;
  std::string window_;
  uint64_t window_offset_;
  size_t at_ = 0;
  uint64_t line_;
};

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
  struct GzipCloser {
    void operator()(gzFile_s* gzip) const;
  };

  void read_bytes(void* into, size_t bytes);

  const InputFile& file_;
  DenseArray array_;
  WordReader words_;
  std::unique_ptr<gzFile_s, GzipCloser> gzip_;
};

}  // namespace sdfbake
