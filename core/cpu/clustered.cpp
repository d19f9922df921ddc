// Small triangles are dealt into cubic bins, sorted along a Morton curve within each, and cut into
// runs at the curve's longest jumps. No field depends on how that comes out.
#include "core/cpu/clustered.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include "core/cpu/morton.hpp"
#include "core/support/instructions.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// In voxels: the side of the cell that a cluster's centres are in.
constexpr int kWidestCellBits = 2;

constexpr int kKeyBits = 7;  // along each axis of a bin
constexpr int kWidestBinBits = 9;
constexpr size_t kMostBins = 1 << 15;

double side_of(const Box<double>& box) { return largest(box.high - box.low); }

// In voxels: the longest side of a small triangle's box. Nothing if too few are small.
std::optional<double> choose_small_side(const BakeJob& job) {
  constexpr uint32_t kLeast = 4096;
  // On a single skin, clusters of larger triangles hide too few of each other to pay. They do where
  // the surface is so crowded that a typical sample of the whole box is in this many of their
  // windows.
  constexpr double kUsualSide = 3, kCrowdedSide = 5, kWindowsInACrowd = 8;
  if (job.search || job.measured < kLeast) return std::nullopt;
  const uint32_t stride = job.measured / 256 | 1;
  const auto volume_of = [](const Box<double>& box) {
    const Vec3d size = box.high - box.low;
    return size.x * size.y * size.z;
  };
  uint32_t usual = 0, crowded = 0;
  double windows = 0;
  for (uint32_t i = 0; i < job.measured; i += stride) {
    const Box<double> box = corners_of(job.points, job.triangles[i]).box();
    if (side_of(box) > kCrowdedSide) continue;
    usual += side_of(box) <= kUsualSide ? stride : 0;
    crowded += stride;
    windows += volume_of(box.grown(job.near_reach)) * stride;
  }
  const bool is_crowded = windows > kWindowsInACrowd * volume_of(job.box.as<double>());
  if ((is_crowded ? crowded : usual) < std::max(kLeast, job.measured / 8)) return std::nullopt;
  return is_crowded ? kCrowdedSide : kUsualSide;
}

// Cubes over all the space from which a small triangle can reach the job's box.
struct Bins {
  double small_side;
  Box<double> space;
  int side_bits = 0;
  Vec3i size;

  Bins(const BakeJob& job, double side)
      : small_side(side), space(job.box.as<double>().grown(job.near_reach + side)) {
    const double wanted = clamped<size_t>(job.measured / 256, 1, kMostBins);
    for (;; ++side_bits) {
      size = ((space.high - space.low) * (1.0 / (1 << side_bits))).as<int32_t>() + 1;
      if (1.0 * size.x * size.y * size.z <= wanted) break;
    }
  }

  uint32_t count() const { return size.x * size.y * size.z; }
  // Two more numbers, for the triangles that are in no bin.
  uint32_t of_large() const { return count(); }
  uint32_t of_remote() const { return count() + 1; }

  // Returns a point's bin, and gives its place on the curve through that.
  uint32_t locate(Vec3d point, uint32_t& key) const {
    if (!space.holds(point)) return of_remote();
    const Vec3i cell =
        ((point - space.low) * (1.0 * (1 << kKeyBits) / (1 << side_bits))).as<int32_t>();
    key = morton_key(cell) % (1U << 3 * kKeyBits);
    return ((cell.x >> kKeyBits) * size.y + (cell.y >> kKeyBits)) * size.z + (cell.z >> kKeyBits);
  }
};

// All triangles but the remote ones, by bin and then in their own order.
struct Dealt {
  Buffer<ClusterMember> members;
  Buffer<uint32_t> keys;
  std::vector<uint32_t> starts;  // of each bin, and of the large ones
};

Dealt deal(const BakeJob& job, const Bins& bins) {
  Buffer<uint16_t> bin_of(job.triangle_count);
  Buffer<uint32_t> keys(job.triangle_count);
  const size_t run = job.triangle_count / (2 * thread_count()) + 1;
  auto cursors = map_runs(job.triangle_count, run, [&](size_t begin, size_t end) {
    Buffer<uint32_t> counts(bins.of_remote() + 1, 0);
    for (size_t i = begin; i < end; ++i) {
      if (i % (1 << 16) == 0) check_cancelled();
      const Box<double> box = corners_in_turn(job.points, job.triangles, i, end).box();
      keys[i] = 0;
      const uint32_t bin = i < job.measured && side_of(box) <= bins.small_side
                               ? bins.locate(box.centre(), keys[i])
                               : bins.of_large();
      bin_of[i] = static_cast<uint16_t>(bin);
      ++counts[bin];
    }
    return counts;
  });
  Dealt dealt;
  uint32_t total = 0;
  for (uint32_t bin = 0; bin <= bins.of_large(); ++bin) {
    dealt.starts.push_back(total);
    for (Buffer<uint32_t>& counts : cursors) total += std::exchange(counts[bin], total);
  }
  dealt.members.resize(total);
  dealt.keys.resize(total);
  parallel_for(cursors.size(), 1, [&](size_t n) {
    for (auto i = static_cast<uint32_t>(n * run);
         i < lesser<size_t>((n + 1) * run, job.triangle_count); ++i) {
      if (bin_of[i] == bins.of_remote()) continue;
      const uint32_t place = cursors[n][bin_of[i]]++;
      dealt.members[place] = {job.triangles[i], job.face_of(i)};
      dealt.keys[place] = keys[i];
    }
  });
  return dealt;
}

// A radix sort, in two passes.
void sort_by_key(std::span<ClusterMember> members, std::span<uint32_t> keys) {
  constexpr int kDigitBits = (3 * kKeyBits + 1) / 2;
  const auto pass = [](int shift, std::span<const ClusterMember> from,
                       std::span<const uint32_t> from_keys, std::span<ClusterMember> to,
                       std::span<uint32_t> to_keys) {
    std::array<uint32_t, 1 << kDigitBits> cursors = {};
    for (const uint32_t key : from_keys) ++cursors[(key >> shift) % cursors.size()];
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), 0U);
    for (size_t i = 0; i < from.size(); ++i) {
      const uint32_t place = cursors[(from_keys[i] >> shift) % cursors.size()]++;
      to[place] = from[i];
      to_keys[place] = from_keys[i];
    }
  };
  Buffer<ClusterMember> spare(members.size());
  Buffer<uint32_t> spare_keys(members.size());
  pass(0, members, keys, spare, spare_keys);
  pass(kDigitBits, spare, spare_keys, members, keys);
}

// Adds the start of each run of [begin, end). The keys of one run differ only in their low bits.
void cut_into_runs(const uint32_t* keys, uint32_t begin, uint32_t end, int low_bits,
                   std::vector<uint32_t>& starts) {
  const int differing = std::bit_width(keys[begin] ^ keys[end - 1]);
  if (end - begin <= Cluster::kMostMembers && differing <= low_bits) return starts.push_back(begin);
  const auto is_lower = [&](uint32_t key) { return (key >> (differing - 1) & 1) == 0; };
  const auto middle = static_cast<uint32_t>(
      differing == 0 ? (begin + end) / 2
                     : std::partition_point(keys + begin, keys + end, is_lower) - keys);
  cut_into_runs(keys, begin, middle, low_bits, starts);
  cut_into_runs(keys, middle, end, low_bits, starts);
}

// A cluster's corners from a point nearby, an array for each number.
class CornerLanes {
 public:
  SDFBAKE_SHARED CornerLanes(const Vec3d* points, std::span<const ClusterMember> members,
                             Vec3d origin)
      : count_(3 * static_cast<int>(members.size())) {
    int i = 0;
    const auto put = [&](Vec3f corner) SDFBAKE_INLINE {
      x_[i] = corner.x;
      y_[i] = corner.y;
      z_[i++] = corner.z;
    };
    for (const ClusterMember& member : members) {
      for (const uint32_t vertex : {member.triangle.a, member.triangle.b, member.triangle.c})
        put((points[vertex] - origin).as<float>());
    }
    while (i < count_ + kLanes) put((*this)[0]);
  }

  SDFBAKE_SHARED Vec3f operator[](int i) const { return {x_[i], y_[i], z_[i]}; }

  // With room for rounding.
  SDFBAKE_SHARED Box<float> extent_along(Vec3f u, Vec3f v, Vec3f w) const {
    float low_u = kFar, low_v = kFar, low_w = kFar, high_u = -kFar, high_v = -kFar, high_w = -kFar;
    const auto widen = [&](int i, Vec3f along, float& low, float& high) SDFBAKE_INLINE {
      low = lesser(low, dot((*this)[i], along));
      high = greater(high, dot((*this)[i], along));
    };
#pragma omp simd reduction(min : low_u, low_v, low_w) reduction(max : high_u, high_v, high_w)
    for (int i = 0; i < ((count_ + kLanes - 1) & -kLanes); ++i) {
      widen(i, u, low_u, high_u);
      widen(i, v, low_v, high_v);
      widen(i, w, low_w, high_w);
    }
    return Box<float>{{low_u, low_v, low_w}, {high_u, high_v, high_w}}.grown(1e-4F);
  }

 private:
  static constexpr int kLanes = 8;
  static constexpr int kRoom = 3 * Cluster::kMostMembers + kLanes;
  int count_;
  alignas(32) float x_[kRoom], y_[kRoom], z_[kRoom];
};

SDFBAKE_SHARED Cluster fit_cluster(const Vec3d* points, const ClusterMember* all, uint32_t begin,
                                   uint32_t end) {
  const std::span members(all + begin, all + end);
  const Vec3d origin = points[members[0].triangle.a];
  const CornerLanes corners(points, members, origin);
  const Box<float> aligned = corners.extent_along({1, 0, 0}, {0, 1, 0}, {0, 0, 1});
  Vec3f normal = {0, 0, 0};
  Vec3f anchor = {0, 0, 0};
  float nearest = kFar;
  for (int i = 0; i < 3 * static_cast<int>(members.size()); i += 3) {
    const Vec3f own = cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i]);
    normal = normal + own * std::copysign(1.0F, dot(normal, own));
    const Vec3f centre = (corners[i] + corners[i + 1] + corners[i + 2]) * (1.0F / 3);
    const float apart = dot(centre - aligned.centre(), centre - aligned.centre());
    anchor = apart < nearest ? centre : anchor;
    nearest = lesser(apart, nearest);
  }
  // Cells cut the surface along the grid's axes, so a box's sides do well to follow those.
  OrientedBox<float> flat;
  flat.w = length(normal) > 1e-15F ? normal * (1 / length(normal)) : Vec3f{0, 0, 1};
  const Vec3f across = cross(flat.w, std::abs(flat.w.x) < 0.7F ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0});
  flat.v = across * (1 / length(across));
  flat.u = cross(flat.v, flat.w);
  const Box<float> local = corners.extent_along(flat.u, flat.v, flat.w);
  const Vec3f middle = local.centre();
  flat.centre = flat.u * middle.x + flat.v * middle.y + flat.w * middle.z - anchor;
  flat.half = local.high - middle;
  return {origin + anchor.as<double>(),
          flat,
          {aligned.low - anchor, aligned.high - anchor},
          begin,
          end - begin};
}

}  // namespace

Clustered::Clustered(const BakeJob& job) : job_(job) {
  const std::optional<double> small_side = choose_small_side(job);
  if (!small_side) return;
  const Bins bins(job, *small_side);
  if (bins.side_bits > kWidestBinBits) return;
  Dealt dealt = deal(job, bins);
  members_ = std::move(dealt.members);

  std::vector<std::vector<uint32_t>> runs(bins.count());
  std::vector<uint32_t> firsts(bins.count());
  const int low_bits = 3 * greater(kWidestCellBits + kKeyBits - bins.side_bits, 0);
  parallel_for(bins.count(), 4, [&](size_t bin) {
    const uint32_t begin = dealt.starts[bin], end = dealt.starts[bin + 1];
    if (begin == end) return;
    sort_by_key({&members_[begin], end - begin}, {&dealt.keys[begin], end - begin});
    cut_into_runs(dealt.keys.data(), begin, end, low_bits, runs[bin]);
    firsts[bin] = static_cast<uint32_t>(runs[bin].size());
    runs[bin].push_back(end);
  });
  dealt.keys = Buffer<uint32_t>();
  clusters_.resize(exclusive_scan(firsts.data(), firsts.size()));
  parallel_for(bins.count(), 4, [&](size_t bin) {
    for (uint32_t i = dealt.starts[bin]; i < dealt.starts[bin + 1]; ++i)
      prefetch_corners(job.points, members_[i].triangle);
    run_with_wide_vectors([&]() SDFBAKE_INLINE {
      for (size_t n = 1; n < runs[bin].size(); ++n)
        clusters_[firsts[bin] + n - 1] =
            fit_cluster(job.points, members_.data(), runs[bin][n - 1], runs[bin][n]);
    });
  });

  for (const ClusterMember& large : std::span(members_).subspan(dealt.starts.back())) {
    triangles_.push_back(large.triangle);
    faces_.push_back(static_cast<int32_t>(large.face));
  }
  job_.triangles = triangles_.data();
  job_.triangle_count = static_cast<uint32_t>(triangles_.size());
  job_.measured = job_.triangle_count - (job.triangle_count - job.measured);
  job_.faces = faces_.data();
  job_.clusters = clusters_.data();
  job_.cluster_count = static_cast<uint32_t>(clusters_.size());
  job_.members = members_.data();
}

}  // namespace sdfbake
