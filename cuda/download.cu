#include "cuda/download.cuh"

#include <algorithm>
#include <cstring>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr size_t kPieceBytes = size_t{2} << 20;  // a huge page, so that one thread touches each
constexpr int kMostLanes = 8;

size_t pieces_in(size_t bytes) { return (bytes + kPieceBytes - 1) / kPieceBytes; }

}  // namespace

Downloader::Downloader(int device) : device_(device), lanes_(std::min(thread_count(), kMostLanes)) {
  staging_ = make_pinned(lanes_.size() * kPieceBytes);
  for (size_t i = 0; i < lanes_.size(); ++i) {
    lanes_[i].stream = make_stream();
    lanes_[i].staging = staging_.get() + i * kPieceBytes;
  }
}

void Downloader::copy_piece(void* host, const void* source, size_t bytes, size_t piece) {
  Lane& lane = lanes_[piece % lanes_.size()];
  const std::lock_guard lock(lane.mutex);
  const size_t start = piece * kPieceBytes;
  const size_t size = std::min(kPieceBytes, bytes - start);
  check(cudaSetDevice(device_), "be selected");
  check(cudaMemcpyAsync(lane.staging, static_cast<const char*>(source) + start, size,
                        cudaMemcpyDeviceToHost, lane.stream.get()),
        "send the field");
  check(cudaStreamSynchronize(lane.stream.get()), "send the field");
  std::memcpy(static_cast<char*>(host) + start, lane.staging, size);
}

void Downloader::copy(void* host, const void* source, size_t bytes) {
  const size_t pieces = pieces_in(bytes);
  parallel_for(std::min(pieces, lanes_.size()), 1, [&](size_t lane) {
    for (size_t piece = lane; piece < pieces; piece += lanes_.size())
      copy_piece(host, source, bytes, piece);
  });
}

}  // namespace sdfbake
