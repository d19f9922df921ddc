// walk_caps for many packets together, a lane for each, and for two of wind_packet's rounds: the
// finer tests all the nodes that the other does.
//
// It goes down breadth first, so that no branch waits for a node's test. Its steps are put in
// walk_caps's order afterwards.
#pragma once

#include <span>
#include <vector>

#include "core/cpu/signs/exact/dipole_errors.hpp"

namespace sdfbake {

class PacketWalk {
 public:
  static constexpr int kRounds = DipoleErrors::kRounds;
  static constexpr int kPackets = DipoleErrors::kPackets;

  // A node that some packets take as a dipole, or a leaf whose caps they take. Each round has
  // kPackets bits.
  struct Step {
    uint32_t node, far, near;
  };
  using Errors = DipoleErrors::Total;

  // `packets` has a bit for each of `firsts` that takes part. `tolerance` is the first round's.
  SDFBAKE_SHARED void run(const CapTreeView& tree, std::span<const Vec3i> firsts, uint32_t packets,
                          float tolerance, int rounds) {
    for (size_t i = 0; i < firsts.size(); ++i) centres_.put(i, firsts[i].as<float>() + 1.5F);
    DipoleErrors sums;
    visits_[kRoot] = {1, 0, rounds > 1 ? packets * kInBothRounds : packets};
    visited_ = tree.shape.items > 0 ? kRoot + 1 : kRoot;
    for (size_t first = kRoot; first < visited_;) {
      const size_t count = lesser(visited_ - first, kTogether);
      go_down(tree, first, count, tolerance, sums);
      first += count;
    }
    step_count_ = 0;
    for (int round = 0; round < rounds; ++round) {
      for (size_t i = 0; i < firsts.size(); ++i) errors_[round][i] = sums.total(round, i, visited_);
    }
  }

  SDFBAKE_SHARED std::span<const Step> steps() {
    if (step_count_ == 0 && visited_ > kRoot) put_in_order();
    return {steps_.data(), step_count_};
  }
  SDFBAKE_SHARED const Errors& errors(int round, int packet) const {
    return errors_[round][packet];
  }

 private:
  static constexpr size_t kTogether = 64;
  static constexpr uint32_t kInBothRounds = 1U << kPackets | 1;
  // The two visits before it stand for the children of a node that no packet enters.
  static constexpr uint32_t kRoot = 2;

  struct Visit {
    uint32_t node, far;
    uint32_t near;  // until it is tested, all that reach it
    uint32_t children = 0;
    uint32_t steps = 0;  // from here down
    uint32_t place = 0;  // of the first of those

    SDFBAKE_SHARED uint32_t own_steps() const { return (far | near) != 0 ? 1 : 0; }
  };

  SDFBAKE_SHARED void go_down(const CapTreeView& tree, size_t first, size_t count, float tolerance,
                              DipoleErrors& sums) {
    if (const size_t most = visited_ + 2 * count; visits_.size() < most) visits_.resize(2 * most);
    Visit* const visits = visits_.data();
    Visit* const some = visits + first;
    alignas(64) float gaps[kTogether][kPackets];
    uint32_t failing[kTogether], ending[kTogether];
    for (size_t i = 0; i < count; ++i) measure(tree.nodes[some[i].node], gaps[i]);
    for (size_t i = 0; i < count; ++i)
      failing[i] = judge(tree.nodes[some[i].node], gaps[i], tolerance);

    // Each pair of children is written down, and counted if any packet goes there.
    const uint32_t first_leaf = tree.shape.first_leaf();
    auto next = static_cast<uint32_t>(visited_);
    size_t endings = 0;
    for (uint32_t i = 0; i < count; ++i) {
      Visit& visit = some[i];
      const uint32_t node = visit.node, entering = visit.near & failing[i];
      const uint32_t going_on = entering & -static_cast<uint32_t>(node < first_leaf);
      const uint32_t has_children = -static_cast<uint32_t>(going_on != 0);
      visit.far = visit.near ^ entering;
      visit.near = entering ^ going_on;
      visit.children = next & has_children;
      ending[endings] = i;
      endings += visit.far != 0 ? 1 : 0;
      visits[next].node = 2 * node;
      visits[next + 1].node = 2 * node + 1;
      visits[next].near = visits[next + 1].near = going_on;
      next += 2 & has_children;
    }
    visited_ = next;
    for (const uint32_t i : std::span(ending, endings))
      sums.add(tree.nodes[some[i].node], tree.series[some[i].node], centres_, gaps[i], some[i].far);
  }

  SDFBAKE_SHARED void measure(CapNode node, float* __restrict gaps) const {
    const auto one = [&](int i) SDFBAKE_INLINE {
      gaps[i] = DipoleFit(node, centres_[i], kPacketRadius).gap;
    };
#pragma omp simd
    for (int i = 0; i < kPackets; ++i) one(i);
  }

  // Returns the packets for which a node will not do as a dipole.
  SDFBAKE_SHARED static uint32_t judge(CapNode node, const float* gaps, float tolerance) {
    const float fine = tolerance * kRefinement;
    const auto one = [&](int i) SDFBAKE_INLINE {
      const DipoleFit fit(node, gaps[i]);
      const uint32_t of_fine = fit.fails(fine) ? 1U << kPackets << i : 0;
      return fit.fails(tolerance) ? kInBothRounds << i : of_fine;
    };
    uint32_t failing = 0;
#pragma omp simd reduction(| : failing)
    for (int i = 0; i < kPackets; ++i) failing |= one(i);
    return failing;
  }

  SDFBAKE_SHARED void put_in_order() {
    Visit* const visits = visits_.data();
    for (size_t i = visited_; i-- > kRoot;) {
      const Visit* children = visits + visits[i].children;
      visits[i].steps = visits[i].own_steps() + children[0].steps + children[1].steps;
    }
    step_count_ = visits[kRoot].steps;
    if (steps_.size() < step_count_) steps_.resize(2 * step_count_);
    // A visit that is no step is written over by the first one below it.
    for (size_t i = kRoot; i < visited_; ++i) {
      const Visit& visit = visits[i];
      Visit* children = visits + visit.children;
      steps_[visit.place] = {visit.node, visit.far, visit.near};
      children[0].place = visit.place + visit.own_steps();
      children[1].place = children[0].place + children[0].steps;
    }
  }

  DipoleErrors::Centres centres_;
  std::vector<Visit> visits_ = std::vector<Visit>(kRoot + 1);
  size_t visited_ = 0;
  std::vector<Step> steps_;
  size_t step_count_ = 0;
  Errors errors_[kRounds][kPackets] = {};
};

}  // namespace sdfbake
