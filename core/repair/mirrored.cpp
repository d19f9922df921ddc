#include "core/repair/mirrored.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

#include "core/repair/boundary.hpp"
#include "core/repair/cut.hpp"

namespace sdfbake {
namespace {

double six_times_volume(const Corners& t, Vec3d about) { return dot(t.a - about, t.normal()); }

struct Part {
  Box<double> box = Box<double>::none();
  Vec3d anchor = {};  // one of its points
  double volume = 0;
  bool closed = true;
  uint32_t size = 0;

  // A flat part's volume is rounding noise, of either sign.
  bool faces_inward() const {
    const double side = largest(box.high - box.low);
    return closed && volume < -1e-12 * side * side * side;
  }
};

std::vector<Part> measure_parts(Points points, Triangles triangles, const Edges& edges,
                                const Patches& patches) {
  std::vector<Part> parts(patches.count);
  for (size_t i = 0; i < triangles.size(); ++i) {
    const Corners t = corners_of(points.data(), triangles[i]);
    Part& part = parts[patches.of_triangle[i]];
    if (part.size++ == 0) part.anchor = t.a;
    part.box = part.box.with(t.box());
    part.volume += six_times_volume(t, part.anchor);
  }
  if (patches.surely_closed) return parts;
  const auto open = edges.collect<uint32_t>([&](const Edge& edge, auto& found) {
    if (edge.uses.size() == 1) return found.push_back(patches.of_triangle[edge.uses[0].triangle]);
    const auto direction = [&](const EdgeUse& use) {
      return edge.direction_in(triangles[use.triangle]);
    };
    if (edge.uses.size() == 2 && direction(edge.uses[0]) != direction(edge.uses[1])) return;
    std::map<uint32_t, int> net;
    for (const EdgeUse& use : edge.uses) net[patches.of_triangle[use.triangle]] += direction(use);
    for (const auto& [patch, sum] : net) {
      if (sum != 0) found.push_back(patch);
    }
  });
  for (const uint32_t patch : open) parts[patch].closed = false;
  return parts;
}

// The mesh as the search sees it while parts are being turned.
class MirrorSearch {
 public:
  MirrorSearch(Points points, Triangles triangles, const Edges& edges, const Patches& patches,
               std::vector<Part> parts)
      : points_(points),
        parts_(std::move(parts)),
        members_(parts_.size()),
        turned_(parts_.size()),
        closure_(close_mesh(points, {triangles.begin(), triangles.end()}, edges, patches)),
        probe_(points, closure_.closed, &closure_.caps),
        cutter_(points, triangles) {
    for (size_t i = 0; i < triangles.size(); ++i)
      members_[patches.of_triangle[i]].push_back(triangles[i]);
    Buffer<Box<float>> boxes;
    for (const Part& part : parts_) boxes.push_back(outer_box(part.box));
    part_tree_ = BoxTree(boxes);
    own_probes_.resize(parts_.size());
  }

  // Turns the patch, and those within it, if it is a mirrored part.
  bool turn_if_mirrored(uint32_t patch) {
    if (!parts_[patch].faces_inward() || !reaches_outside(patch)) return false;
    part_tree_.find_touching(outer_box(parts_[patch].box), [&](uint32_t other) {
      if (other != patch && !is_within(other, patch)) return;
      turned_[other] = !turned_[other];
      parts_[other].volume = -parts_[other].volume;
      if (parts_[other].closed) own_probe(other);
    });
    return true;
  }

  bool turned(uint32_t patch) const { return turned_[patch]; }

 private:
  // Of a closed patch, as it faced at the start.
  const WindingProbe& own_probe(uint32_t patch) {
    std::unique_ptr<WindingProbe>& probe = own_probes_[patch];
    if (!probe) probe = std::make_unique<WindingProbe>(points_, members_[patch], nullptr);
    return *probe;
  }

  double rest_at(Vec3d point, uint32_t patch) const {
    double winding = probe_.at(point) - own_probes_[patch]->at(point);
    part_tree_.find_touching(outer_box({point, point}), [&](uint32_t other) {
      if (other != patch && turned_[other] && parts_[other].closed) {
        winding -= 2 * own_probes_[other]->at(point);
      }
    });
    return winding;
  }

  // Whatever is outside is either bordered by a cut, or is the whole patch. Probing at intervals
  // also catches a patch that leaves through a hole.
  bool reaches_outside(uint32_t patch) {
    const WindingProbe& own = own_probe(patch);
    const std::vector<Triangle>& members = members_[patch];
    const int inward = turned_[patch] ? -1 : 1;
    std::atomic<bool> found = false;
    parallel_for(members.size(), 64, [&](size_t i) {
      if (found) return;
      const std::vector<Facet> facets = cutter_.cut(corners_of(points_.data(), members[i]));
      if (facets.size() == 1 && i % (1 + members.size() / 4096) != 0) return;
      for (const Facet& facet : facets) {
        const Vec3d point = facet.probe(inward);
        if (own.at(point) != 0 && !is_inside(rest_at(point, patch))) found = true;
      }
    });
    return found;
  }

  bool is_within(uint32_t inner, uint32_t outer) const {
    if (!parts_[outer].box.holds(parts_[inner].box)) return false;
    const std::vector<Triangle>& members = members_[inner];
    for (size_t i = 0; i < members.size(); i += 1 + members.size() / 256) {
      for (const Facet& facet : cutter_.cut(corners_of(points_.data(), members[i]))) {
        const WindingProbe& around = *own_probes_[outer];
        if (around.at(facet.probe(1)) == 0 && around.at(facet.probe(-1)) == 0) return false;
      }
    }
    return true;
  }

  Points points_;
  std::vector<Part> parts_;
  std::vector<std::vector<Triangle>> members_;
  std::vector<bool> turned_;
  Closure closure_;
  WindingProbe probe_;
  Cutter cutter_;
  BoxTree part_tree_;
  std::vector<std::unique_ptr<WindingProbe>> own_probes_;
};

}  // namespace

bool turn_outward(Points points, std::span<Triangle> triangles) {
  // About the origin, and the normals' sum, give the volume about any point.
  struct Sums {
    Box<double> box = Box<double>::none();
    Vec3d normal = {0, 0, 0};
    double volume = 0;
  };
  Sums all;
  for (const Sums& run : map_runs(triangles.size(), 1 << 13, [&](size_t begin, size_t end) {
         Sums sums;
         for (size_t i = begin; i < end; ++i) {
           const Corners t = corners_of(points.data(), triangles[i]);
           sums = {sums.box.with(t.box()), sums.normal + t.normal(),
                   sums.volume + six_times_volume(t, {0, 0, 0})};
         }
         return sums;
       })) {
    all = {all.box.with(run.box), all.normal + run.normal, all.volume + run.volume};
  }
  if (triangles.empty()) return false;
  const double side = largest(all.box.high - all.box.low);
  if (all.volume - dot(all.box.centre(), all.normal) >= -1e-9 * side * side * side) return false;
  parallel_for(triangles.size(), 1 << 16,
               [&](size_t i) { triangles[i] = triangles[i].reversed(); });
  return true;
}

uint64_t turn_mirrored_parts(Points points, std::span<Triangle> triangles, const Edges& edges,
                             const Patches& patches) {
  if (patches.count < 2 || edges.open_count() == 3 * triangles.size()) return 0;
  std::vector<Part> parts = measure_parts(points, triangles, edges, patches);
  if (std::none_of(parts.begin(), parts.end(),
                   [](const Part& part) { return part.faces_inward(); })) {
    return 0;
  }
  std::vector<uint32_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(-std::abs(parts[a].volume), a) < std::pair(-std::abs(parts[b].volume), b);
  });
  MirrorSearch search(points, triangles, edges, patches, std::move(parts));
  uint64_t count = 0;
  for (const uint32_t patch : order) count += search.turn_if_mirrored(patch) ? 1 : 0;
  for (size_t i = 0; i < triangles.size(); ++i) {
    if (search.turned(patches.of_triangle[i])) triangles[i] = triangles[i].reversed();
  }
  return count;
}

}  // namespace sdfbake
