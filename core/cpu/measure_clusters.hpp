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
    for (int i = 0; i < padded; i += kLanes) {
#pragma omp simd
      for (int k = i; k < i + kLanes; ++k) {
        const Vec3f offset = sample_offset(numbers_[k]).as<float>();
        x_[k] = offset.x;
        y_[k] = offset.y;
        z_[k] = offset.z;
        listed_.squared[k] = kFar;
        listed_.faces[k] = UINT32_MAX;
      }
    }
    for (uint32_t done = 0; done < cluster.members; done += PairLanes::kSize) {
      const ClusterMember* members = job_.members + cluster.first_member + done;
      const auto size =
          static_cast<int>(lesser<uint32_t>(cluster.members - done, PairLanes::kSize));
      for (int i = 0; i < size; ++i) batch_.put(i, corners_of(job_.points, members[i].triangle));
      batch_.prepare(size, first_);
      for (int i = 0; i < size; ++i) {
        if constexpr (Width == neon::kWidth) {
          neon::measure_listed<WithFaces>(batch_.prepared(i), {x_, y_, z_}, count, members[i].face,
                                          listed_);
        } else {
          measure_listed<WithFaces>(batch_.prepared(i), members[i].face, padded);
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

  // Of the slices within reach of a place along x.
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
    alignas(64) float u[64], v[64], w[64];
    for (int n = 0; n < 64; ++n) {
      u[n] = fmaf(kPlaces.y[n], box.u.y, fmaf(kPlaces.z[n], box.u.z, start.x));
      v[n] = fmaf(kPlaces.y[n], box.v.y, fmaf(kPlaces.z[n], box.v.z, start.y));
      w[n] = fmaf(kPlaces.y[n], box.w.y, fmaf(kPlaces.z[n], box.w.z, start.z));
    }
    int count = 0;
    const int last = last_slice(anchor.x + cluster.aligned.high.x);
    for (int x = first_slice(anchor.x + cluster.aligned.low.x); x <= last; ++x) {
      const Vec3f shift = Vec3f{box.u.x, box.v.x, box.w.x} * static_cast<float>(x);
      uint64_t wanted = bits_where([&](int n) SDFBAKE_INLINE {
        const float du = greater(std::abs(u[n] + shift.x) - box.half.x, 0.0F);
        const float dv = greater(std::abs(v[n] + shift.y) - box.half.y, 0.0F);
        const float dw = greater(std::abs(w[n] + shift.z) - box.half.z, 0.0F);
        // The margin outweighs rounding, so no triangle that could win or tie is left out.
        return fmaf(du, du, fmaf(dv, dv, dw * dw)) <= fmaf(bounds_[64 * x + n], 1.00005F, 2e-4F);
      });
      slices |= wanted != 0 ? 1U << x : 0;
      for (; wanted != 0; wanted &= wanted - 1)
        numbers_[count++] = 64 * x + __builtin_ctzll(wanted);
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
  PairLanes batch_;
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
