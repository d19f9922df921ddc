// Measures a brick's clusters. Their anchors give each sample an upper bound on its distance, and a
// cluster's triangles are measured only at the samples where its box comes within that bound.
#pragma once

#include <span>

#include "core/cpu/bits.hpp"
#include "core/cpu/nearest.hpp"
#include "core/cpu/neon.hpp"

namespace sdfbake {

class ClusterMeasurer {
 public:
  // `nearest` has what the brick's other triangles gave.
  SDFBAKE_SHARED ClusterMeasurer(const BakeJob& job, Vec3i first, const Nearest& nearest)
      : job_(job), first_(first) {
    for (int n = 0; n < kBrickSamples; ++n)
      bounds_[n] = lesser(nearest.squared[n], job.near_reach * job.near_reach);
  }

  SDFBAKE_SHARED void bound_by(const Cluster& cluster) {
    const Vec3f anchor = (cluster.anchor - first_.as<double>()).as<float>();
    alignas(64) float across[64];
    for (int n = 0; n < 64; ++n) {
      const float y = kPlaces.y[n] - anchor.y, z = kPlaces.z[n] - anchor.z;
      across[n] = fmaf(y, y, z * z);
    }
    for (int x = first_slice(anchor.x); x <= last_slice(anchor.x); ++x) {
      const float along = (static_cast<float>(x) - anchor.x) * (static_cast<float>(x) - anchor.x);
      for (int n = 0; n < 64; ++n)
        bounds_[64 * x + n] = lesser(across[n] + along, bounds_[64 * x + n]);
    }
  }

  template <int Width, bool WithFaces>
  SDFBAKE_SHARED void measure(const Cluster& cluster, Nearest& nearest) {
    for (uint32_t i = 0; i < cluster.members; ++i)
      prefetch_corners(job_.points, job_.members[cluster.first_member + i].triangle);
    const int count = list_samples(cluster, nearest.slices);
    if (count == 0) return;
    const int padded = (count + kLanes - 1) & -kLanes;
    const auto start = [&](int k) SDFBAKE_INLINE {
      const Vec3f offset = sample_offset(numbers_[k]).as<float>();
      x_[k] = offset.x;
      y_[k] = offset.y;
      z_[k] = offset.z;
      listed_.squared[k] = kFar;
      listed_.faces[k] = UINT32_MAX;
    };
    for (int i = 0; i < padded; i += kLanes) {
#pragma omp simd
      for (int k = 0; k < kLanes; ++k) start(i + k);
    }
    constexpr int kTogether = greater(Width, PairLanes::kSize);
    PairBatch<kTogether> batch;
    for (uint32_t done = 0; done < cluster.members; done += kTogether) {
      const ClusterMember* members = job_.members + cluster.first_member + done;
      const auto size = static_cast<int>(lesser<uint32_t>(cluster.members - done, kTogether));
      for (int i = 0; i < size; ++i) batch.put(i, corners_of(job_.points, members[i].triangle));
      batch.prepare(size, first_);
      for (int i = 0; i < size; ++i) {
        if constexpr (Width == neon::kWidth) {
          neon::measure_listed<WithFaces>(batch.prepared(i), {x_, y_, z_}, count, members[i].face,
                                          listed_);
        } else {
          measure_listed<WithFaces>(batch.prepared(i), members[i].face, padded);
        }
      }
    }
    for (int i = 0; i < count; ++i) {
      keep_nearer<WithFaces>(nearest, numbers_[i], listed_.squared[i], listed_.faces[i]);
      bounds_[numbers_[i]] = lesser(listed_.squared[i], bounds_[numbers_[i]]);
    }
  }

 private:
  static constexpr int kLanes = 8;
  static constexpr int kAtOnce = 2 * kBrickSide;  // lines of samples
  struct Places {
    alignas(64) float y[64], z[64];
  };
  static constexpr Places kPlaces = [] {
    Places places = {};
    for (int n = 0; n < 64; ++n) {
      places.y[n] = static_cast<float>(n >> 3);
      places.z[n] = static_cast<float>(n & 7);
    }
    return places;
  }();

  // Of the slices within reach of a place along an axis.
  SDFBAKE_SHARED int first_slice(float x) const {
    return static_cast<int>(clamped(x - job_.near_reach + 0.999F, 0.0F, 8.0F));
  }
  SDFBAKE_SHARED int last_slice(float x) const {
    return static_cast<int>(clamped(x + job_.near_reach + 1, 0.0F, 8.0F)) - 1;
  }

  // Lists the samples that the cluster may be the nearest to, and raises their slices' bits.
  SDFBAKE_SHARED int list_samples(const Cluster& cluster, uint32_t& slices) {
    const Vec3f anchor = (cluster.anchor - first_.as<double>()).as<float>();
    const OrientedBox<float> box = cluster.flat;
    const Vec3f start = box.along_axes((anchor + box.centre) * -1.0F);
    const int first = first_slice(anchor.x + cluster.aligned.low.x);
    const int last = last_slice(anchor.x + cluster.aligned.high.x);
    // For each line of samples along x, a bit for each that is wanted. Rows out of reach have none.
    alignas(64) uint32_t lines[64] = {};
    const int end = (last_slice(anchor.y + cluster.aligned.high.y) + 1) * kBrickSide;
    for (int begin = first_slice(anchor.y + cluster.aligned.low.y) * kBrickSide & -kAtOnce;
         begin < end; begin += kAtOnce) {
      alignas(64) float u[kAtOnce], v[kAtOnce], w[kAtOnce];
      for (int i = 0; i < kAtOnce; ++i) {
        const float y = kPlaces.y[begin + i], z = kPlaces.z[i];
        u[i] = fmaf(y, box.u.y, fmaf(z, box.u.z, start.x));
        v[i] = fmaf(y, box.v.y, fmaf(z, box.v.z, start.y));
        w[i] = fmaf(y, box.w.y, fmaf(z, box.w.z, start.z));
      }
      for (int x = first; x <= last; ++x) {
        const auto along = static_cast<float>(x);
        const auto is_wanted = [&](int i) SDFBAKE_INLINE {
          const Vec3f local = {fmaf(along, box.u.x, u[i]), fmaf(along, box.v.x, v[i]),
                               fmaf(along, box.w.x, w[i])};
          const Vec3f gap = {greater(std::abs(local.x), box.half.x) - box.half.x,
                             greater(std::abs(local.y), box.half.y) - box.half.y,
                             greater(std::abs(local.z), box.half.z) - box.half.z};
          // The margin outweighs rounding, so no triangle that could win or tie is left out.
          return fused_dot(gap, gap) <= fmaf(bounds_[64 * x + begin + i], 1.00005F, 2e-4F);
        };
        const uint32_t bit = 1U << x;
#pragma omp simd
        for (int i = 0; i < kAtOnce; ++i) lines[begin + i] |= is_wanted(i) ? bit : 0;
      }
    }
    int count = 0;
    for (uint64_t wanted = bits_where([&](int n) SDFBAKE_INLINE { return lines[n] != 0; });
         wanted != 0; wanted &= wanted - 1) {
      const int n = __builtin_ctzll(wanted);
      slices |= lines[n];
      for (uint32_t rest = lines[n]; rest != 0; rest &= rest - 1)
        numbers_[count++] = 64 * lowest_bit(rest) + n;
    }
    for (int k = 0; k < kLanes; ++k) numbers_[count + k] = 0;
    return count;
  }

  template <bool WithFaces>
  SDFBAKE_SHARED void measure_listed(const BrickTriangle& t, uint32_t face, int padded) {
    const auto measure = [&](int k) SDFBAKE_INLINE {
      return squared_distance(t, Vec3f{x_[k], y_[k], z_[k]});
    };
    for (int i = 0; i < padded; i += kLanes) {
#pragma omp simd
      for (int k = 0; k < kLanes; ++k) keep_nearer<WithFaces>(listed_, i + k, measure(i + k), face);
    }
  }

  const BakeJob& job_;
  Vec3i first_;
  alignas(64) float bounds_[kBrickSamples];  // squared
  // Of the listed samples.
  alignas(64) int numbers_[kBrickSamples + kLanes];
  alignas(64) float x_[kBrickSamples], y_[kBrickSamples], z_[kBrickSamples];
  Nearest listed_;
};

// Leaves out the pairs that name no cluster.
template <int Width, bool WithFaces>
SDFBAKE_SHARED void measure_clusters(const BakeJob& job, std::span<const uint32_t> pairs,
                                     Vec3i first, Nearest& nearest) {
  ClusterMeasurer measurer(job, first, nearest);
  for (const uint32_t pair : pairs) {
    if (pair < job.triangle_count) continue;
    const Cluster& cluster = job.clusters[pair - job.triangle_count];
    for (uint32_t i = 0; i < cluster.members + 3; i += 4)
      __builtin_prefetch(job.members + cluster.first_member + lesser(i, cluster.members - 1));
    measurer.bound_by(cluster);
  }
  for (const uint32_t pair : pairs) {
    if (pair >= job.triangle_count)
      measurer.measure<Width, WithFaces>(job.clusters[pair - job.triangle_count], nearest);
  }
}

}  // namespace sdfbake
