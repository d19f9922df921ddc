// A triangle's plane, and the convex pieces into which other triangles cut it.
//
// What is in front of a triangle is decided in one plane, kLift above it. The cuts are where other
// triangles cross that plane, and the probes lie in it too. So no second tolerance can disagree
// with the first: each piece is wholly inside or wholly outside, and coplanar faces cut nothing.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <optional>
#include <span>
#include <vector>

#include "core/mesh/oriented_tree.hpp"
#include "core/support/function_ref.hpp"

namespace sdfbake {

// In voxels: a narrower gap counts as touching. Not a round number, which a mesh's gap might equal.
constexpr double kLift = 0.0020371;

// Zero stays zero.
inline Vec3d unit(Vec3d vector) { return vector * (1 / (length(vector) + 1e-300)); }

struct Vec2 {
  double x, y;
  friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend Vec2 operator*(Vec2 a, double s) { return {a.x * s, a.y * s}; }
  friend double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
  friend double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
  friend double length(Vec2 a) { return std::sqrt(a.x * a.x + a.y * a.y); }
};

// Convex and anticlockwise.
using Polygon = boost::container::small_vector<Vec2, 8>;

double area_of(const Polygon& polygon);
// Twice the area over the perimeter: a long strip's width.
double width_of(const Polygon& polygon);
// A point well within, off the lines of symmetry.
Vec2 middle_of(const Polygon& polygon);

// The part from one x to another. It is empty if there is none.
Polygon part_between(const Polygon& polygon, double from, double to);

// Where a triangle crosses the plane. Its back is on the left.
struct Trace {
  Vec2 from, to;
};
using Traces = boost::container::small_vector<Trace, 16>;

// The part of a trace that is within a polygon, if there is one.
std::optional<Trace> part_within(Trace trace, const Polygon& polygon);

// Those parts of them.
Traces traces_within(const Polygon& polygon, const Traces& traces);

// A polygon, and the traces within it.
struct Tract {
  Polygon polygon;
  Traces traces;
};
// Cuts along the line of one of the traces; `scatter` is the state of that choice. A half that is
// too thin to be cut again has no polygon.
std::array<Tract, 2> halve(const Polygon& polygon, const Traces& traces, uint64_t& scatter);

// How much higher the winding number is at `to` than at `from`, by the traces between them.
int winding_change(const Traces& traces, Vec2 from, Vec2 to);

// At least how far from zero it stays throughout a convex polygon, given it at a point there.
double least_depth(const Traces& traces, Vec2 point, double winding);

class Section {
 public:
  // `side` is +1 to look at the triangle's front, and -1 for its back. The plane's coordinates are
  // the same for both.
  Section(const Corners& triangle, int side);

  // The same outline, in a plane that is `distance` further toward the side that is looked at.
  Section moved(double distance, Vec2 sideways = {0, 0}) const {
    Section section = *this;
    section.origin_ = at(sideways, distance);
    return section;
  }

  // One that looks only around some pieces: layer, box, trace and is_touched_by mind nothing else.
  Section around(std::span<const Polygon> pieces) const;
  // A point of the triangle, within what is looked at.
  Vec2 middle() const { return middle_; }

  Section other_side() const {
    Section section = *this;
    section.side_ = -side_;
    return section;
  }

  // The triangle, widened if it is a needle so that it has an interior to be cut.
  const Polygon& outline() const { return outline_; }
  // Whether strips of kLift are a small part of it.
  bool is_broad() const { return outline_[2].y > 20 * kLift; }
  Vec3d normal() const { return w_ * side_; }
  // A point of the triangle's own plane, or `height` toward the side that is looked at.
  Vec3d at(Vec2 point, double height = 0) const {
    return origin_ + u_ * point.x + v_ * point.y + w_ * (side_ * height);
  }
  // Around the triangle, between two heights. Its w is the normal.
  OrientedBox<double> layer(double low, double high) const;
  Box<double> box() const;

  // The trace of another triangle, unless it plainly misses the outline.
  std::optional<Trace> trace(const OrientedTree& tree, uint32_t triangle) const;
  // Whether a trace that `trace` gave passes beside the outline after all.
  bool is_missed_by(const Trace& trace) const;
  // Whether it runs along an edge of the outline, and could cut off only a strip within kLift of
  // it.
  bool is_skirted_by(const Trace& trace) const;
  // The point, or if it is in such a strip, the nearest beyond that.
  Vec2 beyond_strips(Vec2 point) const;
  // Whether another triangle faces this one from less than kLift away.
  bool is_touched_by(const Corners& other) const;

 private:
  double height_of(Vec3d point) const { return side_ * dot(point - origin_, w_); }
  Vec2 place_of(Vec3d point) const { return {dot(point - origin_, u_), dot(point - origin_, v_)}; }
  bool may_overlap(Vec2 a, Vec2 b, Vec2 c) const;

  Vec3d origin_, u_, v_, w_;
  double side_;
  Polygon outline_;
  Vec2 low_, high_;  // of what is looked at
  Vec2 middle_;
  bool is_whole_ = true;
};

// Cuts a polygon along the traces, and adds each piece to `in` or `out`, as is_in(piece) says.
// Pieces that come out alike are joined again where the cuts allow. Given the winding number at the
// polygon's middle, it does not cut where that keeps clear of zero.
void divide(const Polygon& polygon, const Traces& traces, FunctionRef<bool(const Polygon&)> is_in,
            std::vector<Polygon>& in, std::vector<Polygon>& out, std::optional<int> winding = {});

}  // namespace sdfbake
