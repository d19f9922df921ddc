#include "cuda/download.cuh"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/parallel.hpp"

namespace sdfbake {
namespace {

constexpr size_t kPieceBytes = size_t{2} << 20;  // a huge page, so that one thread touches each
constexpr int kMostLanes = 8;

}  // namespace

Downloader::Downloader(int device) : device_(device) {
  const int count = std::min(thread_count(), kMostLanes);
  staging_ = make_pinned(count * kPieceBytes);
  for (int i = 0; i < count; ++i)
    lanes_.push_back({make_stream(), staging_.get() + i * kPieceBytes});
}

void Downloader::copy(void* host, const void* source, size_t bytes) {
  const size_t pieces = (bytes + kPieceBytes - 1) / kPieceBytes;
  std::atomic<size_t> next = 0;
  parallel_for(std::min(pieces, lanes_.size()), 1, [&](size_t i) {
    check(cudaSetDevice(device_), "be selected");
    const Lane& lane = lanes_[i];
    for (size_t piece = next++; piece < pieces; piece = next++) {
      const size_t start = piece * kPieceBytes;
      const size_t size = std::min(kPieceBytes, bytes - start);
      check(cudaMemcpyAsync(lane.staging, static_cast<const char*>(source) + start, size,
                            cudaMemcpyDeviceToHost, lane.stream.get()),
            "send the field");
      check(cudaStreamSynchronize(lane.stream.get()), "send the field");
      std::memcpy(static_cast<char*>(host) + start, lane.staging, size);
    }
  });
}

}  // namespace sdfbake
