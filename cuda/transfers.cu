#include "cuda/transfers.cuh"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr size_t kPieceBytes = size_t{2} << 20;  // a huge page, so that one thread touches each
constexpr int kMostLanes = 8;
constexpr size_t kLeastPieceBytes = size_t{128} << 10;

// Smaller pieces give each lane its share of a small copy.
std::vector<ByteCopy> pieces_of(std::span<const ByteCopy> copies, size_t lanes) {
  size_t total = 0;
  for (const ByteCopy& copy : copies) total += copy.bytes;
  const size_t most = std::clamp(std::bit_floor(total / lanes), kLeastPieceBytes, kPieceBytes);
  std::vector<ByteCopy> pieces;
  for (const ByteCopy& copy : copies) {
    for (size_t start = 0; start < copy.bytes; start += most) {
      pieces.push_back({static_cast<char*>(copy.to) + start,
                        static_cast<const char*>(copy.from) + start,
                        std::min(most, copy.bytes - start)});
    }
  }
  return pieces;
}

}  // namespace

Transfers::Transfers(int device) : device_(device), lanes_(std::min(thread_count(), kMostLanes)) {
  staging_ = make_pinned(lanes_.size() * kPieceBytes);
  for (size_t i = 0; i < lanes_.size(); ++i) {
    lanes_[i].stream = make_stream();
    lanes_[i].staging = staging_.get() + i * kPieceBytes;
  }
}

template <class Copy>
void Transfers::in_pieces(std::span<const ByteCopy> copies, Copy copy) {
  const std::vector<ByteCopy> pieces = pieces_of(copies, lanes_.size());
  std::atomic<size_t> next = 0;
  parallel_for(std::min(pieces.size(), lanes_.size()), 1, [&](size_t number) {
    Lane& lane = lanes_[number];
    const DeviceGuard guard(device_);
    for (size_t i = next++; i < pieces.size(); i = next++) {
      const std::lock_guard lock(lane.mutex);
      copy(lane, pieces[i]);
    }
  });
}

void Transfers::download(std::span<const ByteCopy> copies) {
  in_pieces(copies, [](Lane& lane, const ByteCopy& piece) {
    check(cudaMemcpyAsync(lane.staging, piece.from, piece.bytes, cudaMemcpyDeviceToHost,
                          lane.stream.get()),
          "send the field");
    check(cudaStreamSynchronize(lane.stream.get()), "send the field");
    std::memcpy(piece.to, lane.staging, piece.bytes);
  });
}

void Transfers::upload(std::span<const ByteCopy> copies) {
  in_pieces(copies, [](Lane& lane, const ByteCopy& piece) {
    std::memcpy(lane.staging, piece.from, piece.bytes);
    check(cudaMemcpyAsync(piece.to, lane.staging, piece.bytes, cudaMemcpyHostToDevice,
                          lane.stream.get()),
          "take the mesh");
    check(cudaStreamSynchronize(lane.stream.get()), "take the mesh");
  });
}

}  // namespace sdfbake
