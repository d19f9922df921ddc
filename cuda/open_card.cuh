// A Card, with what the rest of this folder needs of it.
#pragma once

#include "cuda/card.hpp"
#include "cuda/transfers.cuh"

namespace sdfbake {

class OpenCard : public Card {
 public:
  explicit OpenCard(int number);

  uintptr_t stream() const override { return reinterpret_cast<uintptr_t>(stream_.get()); }
  std::shared_ptr<void> allocate(size_t bytes) override;
  void download(void* host, const void* card, size_t bytes) override;
  void upload(void* card, const void* host, size_t bytes) override;
  void expand(const SparseField& field, std::span<const float> card_values, float* dense) override;
  SparseField fetch(const SparseField& field, std::span<const float> card_values) override;

  int number() const { return number_; }
  cudaStream_t cuda_stream() const { return stream_.get(); }
  // Waits for the work on stream().
  void finish() const;

  // Several copies at once take less time than one after the other.
  void download(std::span<const ByteCopy> copies);
  void upload(std::span<const ByteCopy> copies);

  // Null for an empty array. `owners` keeps the copy.
  template <class T>
  const T* copy_of(std::span<const T> array, std::vector<std::shared_ptr<void>>& owners) {
    if (array.empty()) return nullptr;
    void* copy = owners.emplace_back(allocate(array.size_bytes())).get();
    upload(copy, array.data(), array.size_bytes());
    return static_cast<const T*>(copy);
  }

 private:
  int number_;
  Stream stream_;
  std::shared_ptr<CUmemPoolHandle_st> pool_;  // null where the driver has none
  Transfers transfers_;
};

}  // namespace sdfbake
