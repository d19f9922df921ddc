#include "io/field/sample_stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/error.hpp"
#include "core/half.hpp"
#include "core/text.hpp"

namespace sdfbake {
namespace {

constexpr size_t kLongestWord = 512;
constexpr size_t kWindowBytes = size_t{1} << 18;

bool parts_words(char c) { return c == ' ' || c == ',' || (c >= '\t' && c <= '\r'); }

void check_size(const InputFile& file, const DenseArray& array) {
  const Index3 dims = array.dims;
  const std::string shape = dims_text(dims);
  if (dims.x < 1 || dims.y < 1 || dims.z < 1) file.fail("its dims, " + shape + ", hold no samples");
  file.require(array.offset, 0);
  const auto held = static_cast<double>(file.size() - array.offset);
  const Vec3d sides = dims.as<double>();
  const double samples = sides.x * sides.y * sides.z;
  const double bytes = samples * static_cast<double>(bytes_of(array.element));

  constexpr double kBestDeflateRatio = 1032;
  if (array.encoding == Encoding::kBinary && held != bytes) {
    file.fail(fmt::format("the file is {}: {} samples take {:.0f} bytes, and it has {:.0f}",
                          held < bytes ? "truncated" : "too long for its dims", shape, bytes,
                          held));
  }
  if ((array.encoding == Encoding::kText && held < 2 * samples - 1) ||
      (array.encoding == Encoding::kGzip && held < bytes / kBestDeflateRatio)) {
    file.fail(fmt::format("the file is truncated: it is too short for {} samples", shape));
  }
}

}  // namespace

WordReader::WordReader(const InputFile& file, uint64_t offset, uint64_t line)
    : file_(file), window_offset_(offset), line_(line) {}

void WordReader::slide() {
  if (window_.size() - at_ > kLongestWord || window_offset_ + window_.size() == file_.size())
    return;
  window_offset_ += std::exchange(at_, 0);
  window_ = file_.text_at(window_offset_, std::min(kWindowBytes, file_.size() - window_offset_));
}

std::string_view WordReader::next() {
  for (slide(); at_ < window_.size() && parts_words(window_[at_]); slide()) {
    if (window_[at_++] == '\n') ++line_;
  }
  const size_t start = at_;
  while (at_ < window_.size() && !parts_words(window_[at_])) ++at_;
  const std::string_view word = std::string_view(window_).substr(start, at_ - start);
  if (word.size() > kLongestWord) fail(fmt::format("{} is not a number", excerpt(word)));
  return word;
}

template <class T>
T WordReader::number(std::string_view what) {
  const std::string_view word = next();
  if (word.empty()) fail(fmt::format("the file is truncated: it ends where {} should be", what));
  const char* first = word.data() + (word[0] == '+' ? 1 : 0);
  const char* last = word.data() + word.size();
  T value = 0;
  const auto [end, failure] = std::from_chars(first, last, value);
  if (end != last || failure != std::errc()) {
    fail(fmt::format("expected {}, and found {}", what, excerpt(word)));
  }
  return value;
}
template int64_t WordReader::number(std::string_view);
template double WordReader::number(std::string_view);

void WordReader::fail(const std::string& cause) const {
  throw Error(Fault::kInput, {file_.path().string(), line_}, cause,
              "check that it is a distance field, and bake or copy it again");
}

void SampleStream::GzipCloser::operator()(gzFile_s* gzip) const { gzclose(gzip); }

SampleStream::SampleStream(const InputFile& file, const DenseArray& array)
    : file_(file), array_(array), words_(file, array.offset, array.first_line) {
  check_size(file, array);
  if (array.encoding != Encoding::kGzip) return;
  if (file.text_at(array.offset, 2) != "\x1f\x8b") file.fail("its data is not gzip, as it claims");
  lseek(file.descriptor(), static_cast<off_t>(array.offset), SEEK_SET);
  gzip_.reset(gzdopen(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), "rb"));
  if (gzip_ == nullptr) throw std::bad_alloc();
}

void SampleStream::read_bytes(void* into, size_t bytes) {
  if (gzip_ == nullptr) {
    file_.read_at(std::exchange(array_.offset, array_.offset + bytes), into, bytes);
  } else if (gzfread(into, 1, bytes, gzip_.get()) != bytes) {
    file_.fail("its gzip data is truncated or damaged");
  }
  if (!array_.big_endian) return;
  const size_t size = bytes_of(array_.element);
  char* first = static_cast<char*>(into);
  for (char* at = first; at < first + bytes; at += size) std::reverse(at, at + size);
}

template <class T>
void SampleStream::read(std::span<T> samples) {
  const auto convert = [&]<class Stored>(Stored /*type*/, auto to_sample) {
    Buffer<Stored> stored(samples.size());
    read_bytes(stored.data(), stored.size() * sizeof(Stored));
    std::transform(stored.begin(), stored.end(), samples.begin(), to_sample);
  };
  if (array_.encoding == Encoding::kText) {
    for (T& sample : samples) {
      sample = array_.element == Element::kFloat64
                   ? static_cast<T>(words_.number<double>("a value"))
                   : words_.number<T>("a value");
    }
  } else if (array_.element == Element::kFloat16) {
    convert(uint16_t{}, from_half);
  } else if (array_.element == Element::kFloat64) {
    convert(double{}, [](double value) { return static_cast<T>(value); });
  } else {
    read_bytes(samples.data(), samples.size_bytes());
  }
}
template void SampleStream::read(std::span<float>);
template void SampleStream::read(std::span<int32_t>);

void SampleStream::finish() {
  const char* surplus = "the file has more values than its dims hold";
  if (array_.encoding == Encoding::kText && !words_.next().empty()) words_.fail(surplus);
  if (gzip_ == nullptr) return;
  char byte = 0;
  if (gzread(gzip_.get(), &byte, 1) > 0) file_.fail(surplus);
  int status = Z_OK;
  gzerror(gzip_.get(), &status);
  if (status != Z_OK) file_.fail("its gzip data is truncated or damaged");
}

}  // namespace sdfbake
