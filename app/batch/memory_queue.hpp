// Shares the memory among the jobs in flight.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace sdfbake {

class MemoryQueue {
 public:
  // Two jobs may always work at once if they fit, so that one's writing overlaps the other's
  // computing. More may only while together they stay below `side_by_side_bytes`: a large job keeps
  // all cores busy by itself.
  MemoryQueue(uint64_t total_bytes, uint64_t side_by_side_bytes)
      : total_(total_bytes), side_by_side_(side_by_side_bytes) {}

  // A job takes a small lease to read its mesh, and grows it once it knows what the field needs.
  class Lease {
   public:
    // Waits until that much is free. More than the total means all of it.
    Lease(MemoryQueue& queue, uint64_t bytes);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    // Waits for working jobs to make room. Returns false if the room is held by jobs that would
    // wait for this one in turn: give the lease up then. Call it once.
    [[nodiscard]] bool grow(uint64_t bytes);

   private:
    MemoryQueue& queue_;
    uint64_t bytes_;
    bool is_working_ = false;
  };

 private:
  const uint64_t total_;
  const uint64_t side_by_side_;

  std::mutex
      next_in_line_;  // held by the next new lease, so that small ones do not starve a large one
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t leased_ = 0;
  uint64_t working_bytes_ = 0;
  int working_ = 0;
  int waiting_to_grow_ = 0;
};

}  // namespace sdfbake
