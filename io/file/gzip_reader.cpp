#include "io/file/gzip_reader.hpp"

#include <zlib.h>

#include <algorithm>

namespace sdfbake {
namespace {

constexpr uint64_t kStepBytes = uint64_t{1} << 18;
constexpr int kGzipWindowBits = 16 + MAX_WBITS;

}  // namespace

GzipReader::GzipReader(const InputFile& file, uint64_t offset)
    : file_(file), offset_(offset), stream_(std::make_unique<z_stream>()) {
  file.require(offset, 2);
  if (!starts_member(offset)) file.fail("its data is not gzip, as it claims");
  if (inflateInit2(stream_.get(), kGzipWindowBits) != Z_OK) throw std::bad_alloc();
}

GzipReader::~GzipReader() { inflateEnd(stream_.get()); }

bool GzipReader::starts_member(uint64_t offset) const {
  return offset + 2 <= file_.size() && file_.text_at(offset, 2) == "\x1f\x8b";
}

size_t GzipReader::read(char* into, size_t bytes) {
  z_stream& stream = *stream_;
  size_t done = 0;
  while (done < bytes && !ended_) {
    if (stream.avail_in == 0) {
      packed_ = file_.text_at(offset_, std::min(kStepBytes, file_.size() - offset_));
      offset_ += packed_.size();
      stream.next_in = reinterpret_cast<Bytef*>(packed_.data());
      stream.avail_in = packed_.size();
    }
    const size_t room = std::min(kStepBytes, bytes - done);
    stream.next_out = reinterpret_cast<Bytef*>(into + done);
    stream.avail_out = room;
    const int status = inflate(&stream, Z_NO_FLUSH);
    done += room - stream.avail_out;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) {
      // Parallel packers write several members. Anything else after one is padding.
      ended_ = !starts_member(offset_ - stream.avail_in);
      inflateReset(&stream);
    } else if (status != Z_OK) {
      file_.fail("its gzip data is truncated or damaged");
    }
  }
  return done;
}

}  // namespace sdfbake
