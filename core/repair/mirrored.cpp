#include "core/repair/mirrored.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <numeric>
#include <utility>

#include "core/mesh/oriented_tree.hpp"
#include "core/mesh/wide_box_tree.hpp"
#include "core/mesh/winding_walk.hpp"
#include "core/repair/boundary.hpp"
#include "core/repair/convex_pile.hpp"
#include "core/repair/crowded.hpp"
#include "core/repair/cut.hpp"

namespace sdfbake {
namespace {

double six_times_volume(const Corners& t, Vec3d about) { return dot(t.a - about, t.normal()); }

// The mesh as the search sees it while parts are being turned.
class MirrorSearch {
 public:
  MirrorSearch(Points points, Triangles triangles, const Edges& edges, const Patches& patches,
               std::vector<PatchMeasures> parts)
      : points_(points),
        parts_(std::move(parts)),
        members_(parts_.size()),
        turned_(parts_.size()),
        closure_(close_mesh(points, {triangles.begin(), triangles.end()}, edges, patches)),
        probe_(points, closure_.closed, &closure_.caps),
        cutter_(points, triangles),
        tree_(points, triangles),
        patch_of_(patches.of_triangle) {
    for (size_t i = 0; i < triangles.size(); ++i)
      members_[patches.of_triangle[i]].push_back(triangles[i]);
    Buffer<Box<float>> boxes;
    for (const PatchMeasures& part : parts_) boxes.push_back(outer_box(part.box));
    part_tree_ = WideBoxTree(boxes);
    own_probes_.resize(parts_.size());
    size_t inward = 0;
    for (const PatchMeasures& part : parts_) inward += part.faces_inward() ? part.size : 0;
    too_many_to_cut_ = too_many_to_cut(inward);
    if (parts_.size() < kLeastInAPile || !std::ranges::all_of(parts_, &PatchMeasures::closed))
      return;
    sides_.resize(parts_.size());
    parallel_for(parts_.size(), 64, [&](size_t i) {
      if (parts_[i].has_volume())
        sides_[i] = sides_of_convex(points, members_[i], parts_[i].faces_inward());
    });
  }

  // The place of the first mirrored part among the patches, or their count. All are tried at once.
  size_t first_mirrored(std::span<const uint32_t> patches) {
    for (const uint32_t patch : patches) {
      if (parts_[patch].faces_inward()) own_probe(patch);
    }
    std::vector<std::atomic<bool>> found(patches.size());
    parallel_for(patches.size(), 1, [&](size_t i) {
      if (parts_[patches[i]].faces_inward() && !is_deep_in_pile(patches[i]))
        look_for_outside(patches[i], {found.data(), i + 1});
    });
    return std::find(found.begin(), found.end(), true) - found.begin();
  }

  // Turns the patch, and those within it.
  void turn(uint32_t patch) {
    part_tree_.find_touching(outer_box(parts_[patch].box), [&](uint32_t other) {
      if (other != patch && !is_within(other, patch)) return;
      turned_[other] = !turned_[other];
      parts_[other].volume = -parts_[other].volume;
      if (parts_[other].closed) own_probe(other);
    });
  }

  bool turned(uint32_t patch) const { return turned_[patch]; }

 private:
  static constexpr size_t kLeastInAPile = 12;

  bool is_deep_in_pile(uint32_t patch) const {
    if (sides_.empty() || sides_[patch].empty()) return false;
    std::vector<uint32_t> others;
    bool all_known = true;
    part_tree_.find_touching(outer_box(parts_[patch].box.grown(kLift)), [&](uint32_t other) {
      if (other != patch) others.push_back(other);
      all_known = all_known && !sides_[other].empty();
    });
    if (!all_known || others.size() < kLeastInAPile) return false;
    ConvexPile pile(points_, members_[patch]);
    for (const uint32_t other : others)
      pile.add(sides_[other], parts_[other].volume > 0 ? 1 : -1, turned_[other]);
    return pile.covers_part();
  }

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

  Traces traces_of_rest(const Section& section, uint32_t patch) const {
    Traces traces;
    tree_.any_near(section.layer(kLift, kLift), [&](uint32_t triangle) {
      const uint32_t other = patch_of_[triangle];
      const std::optional<Trace> trace =
          other == patch ? std::nullopt : section.trace(tree_, triangle);
      if (trace)
        traces.push_back(turned_[other] && parts_[other].closed ? Trace{trace->to, trace->from}
                                                                : *trace);
      return false;
    });
    return traces;
  }

  // Leaves out some of the probes, just off a section, that rest_at would find inside.
  void drop_probes_inside(const Section& section, uint32_t patch,
                          std::vector<Vec3d>& probes) const {
    constexpr size_t kFewProbes = 16;
    if (probes.size() < kFewProbes) return;
    constexpr double kSnapping = 4.0 / kSnap;
    OrientedBox<double> layer = section.layer(kProbeDistance, kProbeDistance);
    layer.half = layer.half + kSnapping;
    std::vector<Corners> faces;
    std::vector<uint32_t> turned;
    tree_.any_near(layer, [&](uint32_t triangle) {
      const uint32_t other = patch_of_[triangle];
      if (other == patch) return false;
      const Corners t = tree_.corners(triangle);
      const bool is_turned = turned_[other] && parts_[other].closed;
      faces.push_back(is_turned ? Corners{t.a, t.c, t.b} : t);
      if (is_turned) turned.push_back(other);
      return false;
    });
    std::ranges::sort(turned);
    turned.erase(std::ranges::unique(turned).begin(), turned.end());
    // Just beyond a turned part's box, rest_at may count it as it was.
    const auto is_at_a_box = [&](Vec3d point) {
      return std::ranges::any_of(turned, [&](uint32_t other) {
        const Box<double>& box = parts_[other].box;
        const double beyond = largest(greater(box.low - point, point - box.high));
        return std::abs(beyond - kSnapping / 8) <= kSnapping / 8;
      });
    };
    const Vec3d start = section.at(middle_of(section.outline()), kProbeDistance);
    if (is_at_a_box(start)) return;
    const double at_start = rest_at(start, patch);
    WindingWalk walk(faces, start);
    std::vector<double> depths(probes.size());
    // Between the faces, an open mesh's winding number drifts: by about one past a hole.
    const bool is_open = !closure_.caps.caps.empty();
    double drift = 0;
    for (size_t i = 0; i < probes.size(); ++i) {
      const std::optional<int> change = walk.step_to(probes[i]);
      if (!change || is_at_a_box(probes[i])) continue;
      depths[i] = std::abs(at_start + *change);
      if (is_open && i % (1 + probes.size() / 8) == 0)
        drift = greater(drift, std::abs(at_start + *change - rest_at(probes[i], patch)));
    }
    const double sure = kInsideFrom + (is_open ? 2 + drift : 0);
    size_t kept = 0;
    for (size_t i = 0; i < probes.size(); ++i) {
      if (depths[i] <= sure) probes[kept++] = probes[i];
    }
    probes.resize(kept);
  }

  // Whatever is outside is either bordered by a cut, or is the whole patch. Probing at intervals
  // also catches a patch that leaves through a hole. It raises the last flag, and gives up once any
  // is raised.
  void look_for_outside(uint32_t patch, std::span<std::atomic<bool>> flags) const {
    const std::vector<Triangle>& members = members_[patch];
    const int inward = turned_[patch] ? -1 : 1;
    std::atomic<bool>& found = flags.back();
    const auto is_over = [&] { return std::find(flags.begin(), flags.end(), true) != flags.end(); };
    const auto is_outside = [&](Vec3d point) {
      return own_probes_[patch]->at(point) != 0 && !is_inside(rest_at(point, patch));
    };
    const auto winding_at = [&](Vec3d point) { return rest_at(point, patch); };
    const Crowd crowd = {!closure_.caps.caps.empty(), winding_at, is_outside, is_over};
    const auto cut_and_probe = [&](size_t i) {
      const Corners corners = corners_of(points_.data(), members[i]);
      const std::vector<Facet> facets = cutter_.cut(corners);
      if ((facets.size() == 1 && i % (1 + members.size() / 4096) != 0) || is_over()) return;
      std::vector<Vec3d> probes(facets.size());
      std::ranges::transform(facets, probes.begin(),
                             [&](const Facet& facet) { return facet.probe(inward); });
      drop_probes_inside(Section(corners, inward), patch, probes);
      for (size_t n = 0; n < probes.size() && !is_over(); ++n) {
        if (is_outside(probes[n])) found = true;
      }
    };
    // A triangle with many cuts waits, for another may settle it far sooner.
    constexpr size_t kFewTraces = 24;
    const size_t grain = 1 + members.size() / 64;
    std::vector<uint8_t> waits(members.size());
    parallel_for(members.size(), grain, [&](size_t i) {
      if (is_over()) return;
      const Section section(corners_of(points_.data(), members[i]), inward);
      const Traces traces = traces_of_rest(section, patch);
      const auto in_crowd = find_outside_in_crowd(section, traces, too_many_to_cut_, crowd);
      if (in_crowd) {
        if (*in_crowd) found = true;
      } else if (traces.size() > kFewTraces) {
        waits[i] = 1;
      } else {
        cut_and_probe(i);
      }
    });
    if (is_over()) return;
    parallel_for(members.size(), grain, [&](size_t i) {
      if (waits[i] != 0 && !is_over()) cut_and_probe(i);
    });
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
  std::vector<PatchMeasures> parts_;
  std::vector<std::vector<Triangle>> members_;
  std::vector<bool> turned_;
  Closure closure_;
  WindingProbe probe_;
  Cutter cutter_;
  OrientedTree tree_;
  std::span<const uint32_t> patch_of_;
  WideBoxTree part_tree_;
  size_t too_many_to_cut_;
  std::vector<std::unique_ptr<WindingProbe>> own_probes_;
  std::vector<std::vector<HalfSpace>> sides_;  // of the convex parts; empty unless all are closed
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
  for (const Sums& run : map_runs(triangles.size(), 1 << 11, [&](size_t begin, size_t end) {
         Sums sums;
         for (size_t i = begin; i < end; ++i) {
           const Corners t = corners_in_turn(points.data(), triangles.data(), i, end);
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
  std::vector<PatchMeasures> parts = measure_patches(points, triangles, edges, patches);
  if (std::none_of(parts.begin(), parts.end(),
                   [](const PatchMeasures& part) { return part.faces_inward(); })) {
    return 0;
  }
  std::vector<uint32_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(-std::abs(parts[a].volume), a) < std::pair(-std::abs(parts[b].volume), b);
  });
  MirrorSearch search(points, triangles, edges, patches, std::move(parts));
  uint64_t count = 0;
  ProgressCounter progress("looking for mirrored parts", order.size());
  // A turn changes the answer for later patches, so few are tried at once where turns are frequent.
  constexpr size_t kMostAtOnce = 128;
  for (size_t done = 0, at_once = 1; done < order.size();) {
    const auto next = std::span(order).subspan(done, lesser(at_once, order.size() - done));
    const size_t first = search.first_mirrored(next);
    if (first < next.size()) {
      search.turn(next[first]);
      ++count;
    }
    const size_t decided = lesser(first + 1, next.size());
    at_once = lesser(2 * decided, kMostAtOnce);
    done += decided;
    progress.add(decided);
  }
  for (size_t i = 0; i < triangles.size(); ++i) {
    if (search.turned(patches.of_triangle[i])) triangles[i] = triangles[i].reversed();
  }
  return count;
}

}  // namespace sdfbake
