#include "core/solid/thin.hpp"

#include <algorithm>
#include <ranges>

#include "core/repair/sets.hpp"
#include "core/solid/plane_fit.hpp"

namespace sdfbake {
namespace {

// A body grows as a whole if this share of its skin is thin.
constexpr double kMostlyThin = 0.6;
// Otherwise a thin stretch grows only if it would be lost: where it is slender, and thinner than
// this share of the thickness, which by default is one voxel.
constexpr double kLostBelow = 0.57;

struct Inset : PlaneFit {
  double least_depth = HUGE_VAL;
};

struct FarSide {
  double depth;
  Vec3d normal;
};

// Where the solid behind a point of the section ends, if that is within `thickness`.
std::optional<FarSide> far_side(const Bodies& bodies, const Section& section, Vec2 point,
                                double thickness) {
  const Bodies::Walls walls =
      bodies.walls_along({section.at(point, kLift), section.normal() * -thickness});
  int count = 0;
  for (size_t i = 0; i < walls.size(); ++i) {
    count += walls[i].step;
    // A flake that all but lies on more solid needs no thickness of its own.
    const bool resumes =
        i + 1 < walls.size() && walls[i + 1].t < greater(walls[i].t + kLift / thickness, 0.5);
    if (count > 0 || resumes) continue;
    // Where a fin's two sides lie on each other, rounding may have put the far one first.
    return FarSide{greater(walls[i].t * thickness - kLift, 0.0),
                   walls[i].step < 0 ? walls[i].normal : section.normal() * -1.0};
  }
  return std::nullopt;
}

using Skins = std::span<const Skin* const>;

// The skins that are to grow.
std::vector<const Skin*> choose_growing(size_t points, const Groups& bodies, Skins skins,
                                        double thickness) {
  std::vector<const Skin*> thin;
  std::ranges::copy_if(skins, std::back_inserter(thin),
                       [](const Skin* skin) { return is_thin(*skin); });
  if (thin.empty()) return thin;
  std::vector<double> balance(bodies.count());
  for (uint32_t body = 0; const Skin* skin : skins) {
    while (skin->triangle >= bodies.starts[body + 1]) ++body;
    balance[body] += skin->area * ((is_thin(*skin) ? 1 : 0) - kMostlyThin);
  }
  DisjointSets stretches(points);
  for (const Skin* skin : thin) {
    const Triangle t = bodies.triangles[skin->triangle];
    stretches.join(t.a, t.b);
    stretches.join(t.a, t.c);
  }
  const auto stretch_of = [&](const Skin* skin) {
    return stretches.find(bodies.triangles[skin->triangle].a).member;
  };
  // Less than a few voxels of it is never far from samples that are inside.
  constexpr double kLeastLostArea = 3;
  std::vector<double> lost_area(points);
  for (const Skin* skin : thin) {
    if (skin->is_slender && skin->depth < kLostBelow * thickness)
      lost_area[stretch_of(skin)] += skin->area;
  }
  std::erase_if(thin, [&](const Skin* skin) {
    return balance[bodies.group_of(skin->triangle)] <= 0 &&
           lost_area[stretch_of(skin)] <= kLeastLostArea;
  });
  return thin;
}

// Each face moves in by half its depth. A thick one beside it, such as a pane's edge, moves as far,
// so that the part grows evenly.
class Insets {
 public:
  Insets(Points points, const Groups& bodies, Skins skins, Skins growing)
      : places_(points.size(), kNone) {
    for (const Skin* skin : growing) {
      for (int k = 0; k < 3; ++k) {
        uint32_t& place = places_[bodies.triangles[skin->triangle][k]];
        if (place == kNone) place = static_cast<uint32_t>(insets_.size());
        double& least =
            (place < insets_.size() ? insets_[place] : insets_.emplace_back()).least_depth;
        least = lesser<double>(least, skin->depth);
      }
    }
    const auto sides = map_runs(skins.size(), 1024, [&](size_t begin, size_t end) {
      return sides_among(points, bodies, skins.subspan(begin, end - begin), growing);
    });
    for (const Side& side : sides | std::views::join)
      insets_[side.place].add(side.normal, side.depth);
  }

  // Of a corner of a growing skin.
  const Inset& operator[](uint32_t vertex) const { return insets_[places_[vertex]]; }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // A plane at a corner that moves.
  struct Side {
    uint32_t place;
    Vec3d normal;
    double depth;
  };

  std::vector<Side> sides_among(Points points, const Groups& bodies, Skins skins,
                                Skins growing) const {
    std::vector<Side> sides;
    auto next = std::ranges::lower_bound(growing, skins.front()->triangle, {}, &Skin::triangle);
    for (const Skin* skin : skins) {
      const bool grows = next != growing.end() && *next == skin;
      next += grows ? 1 : 0;
      const Triangle t = bodies.triangles[skin->triangle];
      if ((places_[t.a] & places_[t.b] & places_[t.c]) == kNone) continue;
      const Vec3d normal = corners_of(points.data(), t).normal();
      for (int k = 0; k < 3 && length(normal) > 0; ++k) {
        const uint32_t place = places_[t[k]];
        if (place == kNone) continue;
        sides.push_back({place, normal * (1 / length(normal)),
                         (grows ? skin->depth : insets_[place].least_depth) / 2});
      }
    }
    return sides;
  }

  Buffer<uint32_t> places_;
  Buffer<Inset> insets_;
};

void add_core(const Corners& corners, const Corners& moves, const Skin& skin, int32_t face,
              Remains& cores) {
  const Section section(corners, 1);
  const Vec3d normal = corners.normal();
  if (length(normal) == 0) return;
  const auto moved = [&](Vec2 corner) {
    const Vec3d point = section.at(corner);
    const auto weight = [&](Vec3d from, Vec3d to) {
      return clamped(dot(cross(from - point, to - point), normal) / dot(normal, normal), 0.0, 1.0);
    };
    return point + moves.a * weight(corners.b, corners.c) + moves.b * weight(corners.c, corners.a) +
           moves.c * weight(corners.a, corners.b);
  };
  for (const Polygon& piece : skin.pieces) cores.keep(piece, moved, face);
}

}  // namespace

Skin measure_skin(const Bodies& bodies, uint32_t triangle, const Section& section,
                  const std::vector<Polygon>& pieces, double thickness) {
  Skin skin = {triangle, 0, INFINITY, false};
  for (const Polygon& piece : pieces) skin.area += static_cast<float>(area_of(piece));
  const Vec2 middle = middle_of(*std::ranges::max_element(pieces, {}, area_of));
  const std::optional<FarSide> far = far_side(bodies, section, middle, thickness);
  if (!far) return skin;
  constexpr double kCosineOfWidestTaper = 0.94;
  const Polygon& outline = section.outline();
  skin.depth = static_cast<float>(far->depth);
  skin.is_slender =
      -dot(far->normal, section.normal()) > kCosineOfWidestTaper ||
      (outline[2].y < thickness && outline[1].x > 5 * thickness && outline[2].y > far->depth / 2);
  skin.pieces = pieces;
  return skin;
}

void add_spike_cores(const Bodies& bodies, const Section& section,
                     const std::vector<Polygon>& pieces, int32_t face, double thickness,
                     Remains& sheets) {
  // A tip that is still this thin so far from its end would be lost.
  const double lost_depth = kLostBelow * thickness;
  const double lost_length = 2 * thickness;
  for (const Polygon& piece : pieces) {
    const Vec2 middle = middle_of(piece);
    for (size_t k = 0; k < piece.size(); ++k) {
      const Vec2 tip = piece[k];
      const double reach = length(middle - tip);
      const Vec2 before = piece[(k + piece.size() - 1) % piece.size()] - tip;
      const Vec2 after = piece[(k + 1) % piece.size()] - tip;
      const bool is_pointed =
          before.x * after.x + before.y * after.y > 0.9 * length(before) * length(after);
      if (!is_pointed || reach <= lost_length) continue;
      const Vec2 along = (middle - tip) * (1 / reach);
      const Vec2 probe = tip + along * lost_length;
      const std::optional<FarSide> far = far_side(bodies, section, probe, lost_depth);
      if (!far) continue;
      // Along a solid's sharp edge, it is thin too, but on one side only.
      const Vec2 across = Vec2{-along.y, along.x} * lost_depth;
      if (bodies.any_holds(section.at(probe + across, -far->depth / 2)) ||
          bodies.any_holds(section.at(probe - across, -far->depth / 2))) {
        continue;
      }
      const double end = lesser(reach, lost_length * thickness / (far->depth + 1e-9));
      sheets.keep_line(section.at(tip), section.at(tip + along * end, -thickness / 2), face);
    }
  }
}

void add_thin_cores(Points points, const Groups& bodies, Skins skins, double thickness,
                    Surface& sheets) {
  const std::vector<const Skin*> growing = choose_growing(points.size(), bodies, skins, thickness);
  if (growing.empty()) return;
  const Insets insets(points, bodies, skins, growing);
  const std::vector<Remains> runs = map_runs(growing.size(), 32, [&](size_t begin, size_t end) {
    Remains cores;
    for (const Skin* skin : Skins(growing).subspan(begin, end - begin)) {
      const Triangle t = bodies.triangles[skin->triangle];
      const Corners moves = {insets[t.a].move(thickness), insets[t.b].move(thickness),
                             insets[t.c].move(thickness)};
      add_core(corners_of(points.data(), t), moves, *skin, bodies.faces[skin->triangle], cores);
    }
    return cores;
  });
  Remains::join(runs.size(), [&](size_t i) -> const Remains& { return runs[i]; }, sheets);
}

}  // namespace sdfbake
