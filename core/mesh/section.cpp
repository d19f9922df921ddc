#include "core/mesh/section.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "core/support/scope.hpp"

namespace sdfbake {
namespace {

// In voxels. It absorbs the rounding of doubles alone, and no decision rests on its size.
constexpr double kOnLine = 1e-8;
constexpr double kNeedle = 1e-5;

class Line {
 public:
  Line(Vec2 from, Vec2 to) : from_(from), unit_((to - from) * (1 / (length(to - from) + 1e-300))) {}
  // How far a point is to the left.
  double left(Vec2 point) const {
    const double distance = cross(unit_, point - from_);
    return std::abs(distance) < kOnLine ? 0 : distance;
  }

 private:
  Vec2 from_, unit_;
};

Vec2 least_of(Vec2 a, Vec2 b) { return {lesser(a.x, b.x), lesser(a.y, b.y)}; }
Vec2 most_of(Vec2 a, Vec2 b) { return {greater(a.x, b.x), greater(a.y, b.y)}; }

Vec2 zero_between(Vec2 a, double at_a, Vec2 b, double at_b) {
  return a + (b - a) * (at_a / (at_a - at_b));
}

// The part of a trace whose ends are this far to the left of a line that is strictly on the left.
std::optional<Trace> left_part(Trace trace, double at_from, double at_to) {
  if (at_from <= 0 && at_to <= 0) return std::nullopt;
  if (at_from >= 0 && at_to >= 0) return trace;
  (at_from < 0 ? trace.from : trace.to) = zero_between(trace.from, at_from, trace.to, at_to);
  return length(trace.to - trace.from) > 10 * kOnLine ? std::optional(trace) : std::nullopt;
}

// The parts on the left and on the right; one is empty if the line misses the interior.
std::array<Polygon, 2> halves_of(const Polygon& polygon, const Line& line) {
  std::array<Polygon, 2> halves;
  bool reaches[] = {false, false};
  Vec2 before = polygon.back();
  double at_before = line.left(before);
  for (const Vec2 corner : polygon) {
    const double at = line.left(corner);
    if (at * at_before < 0) {
      for (Polygon& half : halves) half.push_back(zero_between(before, at_before, corner, at));
    }
    if (at >= 0) halves[0].push_back(corner);
    if (at <= 0) halves[1].push_back(corner);
    if (at != 0) reaches[at > 0 ? 0 : 1] = true;
    before = corner;
    at_before = at;
  }
  if (!reaches[1]) return {polygon, Polygon()};
  return reaches[0] ? halves : std::array{Polygon(), polygon};
}

// A trace across anything thinner would be too short to cut it, so such a piece is dropped.
bool has_interior(const Polygon& polygon) {
  double extent = 0;
  for (const Vec2 corner : polygon) {
    extent = greater(extent, std::abs(corner.x - polygon[0].x) + std::abs(corner.y - polygon[0].y));
  }
  return area_of(polygon) > 50 * kOnLine * extent;
}

// Of a few traces, the one whose line runs least far beyond it: a long cut that nearly follows
// another would leave a long sliver. Taking many in a scattered order keeps a partition shallow.
size_t choose_cut(const Polygon& polygon, const Traces& traces, uint64_t& scatter) {
  constexpr size_t kFew = 16;
  scatter = scatter * 6364136223846793005U + 1;
  if (traces.size() == 1 || traces.size() > kFew) return (scatter >> 33) % traces.size();
  const auto overshoot = [&](const Trace& trace) {
    const Vec2 run = trace.to - trace.from;
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const Vec2 corner : polygon) {
      const double along = corner.x * run.x + corner.y * run.y;
      low = lesser(low, along);
      high = greater(high, along);
    }
    return (high - low) / length(run) - length(run);
  };
  boost::container::small_vector<double, kFew> overshoots;
  for (const Trace& trace : traces) overshoots.push_back(overshoot(trace));
  return std::ranges::min_element(overshoots) - overshoots.begin();
}

// A binary space partition.
struct Divider {
  FunctionRef<bool(const Polygon&)> is_in;
  std::vector<Polygon>&in, &out;
  uint64_t scatter = 1;

  void divide(const Polygon& polygon, const Traces& traces, std::optional<int> winding) {
    check_cancelled();
    const Vec2 middle = winding ? middle_of(polygon) : Vec2{};
    if (traces.empty() || (winding && least_depth(traces, middle, *winding) > 0))
      return (is_in(polygon) ? in : out).push_back(polygon);
    const size_t in_before = in.size();
    const size_t out_before = out.size();
    for (const Tract& half : halve(polygon, traces, scatter)) {
      if (half.polygon.empty()) continue;
      std::optional<int> own;
      if (winding && !half.traces.empty())
        own = *winding + winding_change(traces, middle, middle_of(half.polygon));
      divide(half.polygon, half.traces, own);
    }
    if ((in.size() > in_before) == (out.size() > out_before)) return;
    std::vector<Polygon>& all = in.size() > in_before ? in : out;
    all.resize(&all == &in ? in_before : out_before);
    all.push_back(polygon);
  }
};

}  // namespace

double area_of(const Polygon& polygon) {
  double twice = 0;
  for (size_t i = 2; i < polygon.size(); ++i) {
    twice += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  }
  return twice / 2;
}

double width_of(const Polygon& polygon) {
  double perimeter = length(polygon.front() - polygon.back());
  for (size_t i = 1; i < polygon.size(); ++i) perimeter += length(polygon[i] - polygon[i - 1]);
  return 2 * area_of(polygon) / (perimeter + 1e-300);
}

Vec2 middle_of(const Polygon& polygon) {
  // By area: the mean of the corners may be close to an edge that has many of them.
  Vec2 moment = {0, 0};
  double total = 0;
  for (size_t i = 2; i < polygon.size(); ++i) {
    const Vec2 b = polygon[i - 1] - polygon[0];
    const Vec2 c = polygon[i] - polygon[0];
    const double weight = std::abs(cross(b, c)) + 1e-100;
    moment = moment + (b * 0.3183099 + c * 0.3535534) * weight;
    total += weight;
  }
  return polygon[0] + moment * (1 / total);
}

Polygon part_between(const Polygon& polygon, double from, double to) {
  const Polygon beyond = halves_of(polygon, Line({from, 1}, {from, 0}))[0];
  return beyond.empty() ? beyond : halves_of(beyond, Line({to, 0}, {to, 1}))[0];
}

std::optional<Trace> part_within(Trace trace, const Polygon& polygon) {
  Vec2 before = polygon.back();
  for (const Vec2 corner : polygon) {
    // An edge without length has no direction to speak of.
    if (std::abs(corner.x - before.x) + std::abs(corner.y - before.y) < 100 * kOnLine) continue;
    const Line edge(std::exchange(before, corner), corner);
    const auto part = left_part(trace, edge.left(trace.from), edge.left(trace.to));
    if (!part) return std::nullopt;
    trace = *part;
  }
  return trace;
}

int winding_change(const Traces& traces, Vec2 from, Vec2 to) {
  int change = 0;
  for (const Trace& trace : traces) {
    const bool starts_left = cross(to - from, trace.from - from) > 0;
    if (starts_left == (cross(to - from, trace.to - from) > 0)) continue;
    const Vec2 run = trace.to - trace.from;
    change +=
        (cross(run, to - trace.from) > 0 ? 1 : 0) - (cross(run, from - trace.from) > 0 ? 1 : 0);
  }
  return change;
}

double least_depth(const Traces& traces, Vec2 point, double winding) {
  // A straight way from the point crosses each trace at most once, and only one way.
  const auto toward_zero = std::ranges::count_if(traces, [&](const Trace& trace) {
    return (cross(trace.to - trace.from, point - trace.from) > 0) == (winding > 0);
  });
  return std::abs(winding) - static_cast<double>(toward_zero);
}

Section::Section(const Corners& triangle, int side) : side_(side) {
  const TriangleFrame frame = frame_of(triangle);
  origin_ = frame.origin;
  u_ = frame.u;
  v_ = frame.v;
  w_ = frame.w;
  const Vec2 apex = Vec2{frame.from_origin.u, frame.from_origin.v} * frame.from_origin.length;
  low_ = {0, 0};
  high_ = {greater(frame.length, kNeedle), greater(apex.y, kNeedle)};
  outline_ = {low_, {high_.x, 0}, {apex.x, high_.y}};
  middle_ = middle_of(outline_);
}

Section Section::around(std::span<const Polygon> pieces) const {
  // For points that are moved out of a strip, and for faces that touch just beside a piece.
  constexpr Vec2 kMargin = {4 * kLift, 4 * kLift};
  Vec2 low = high_, high = low_;
  for (const Vec2 corner : pieces | std::views::join) {
    low = least_of(low, corner - kMargin);
    high = most_of(high, corner + kMargin);
  }
  Section section = *this;
  section.low_ = most_of(low, low_);
  section.high_ = least_of(high, high_);
  section.is_whole_ = false;
  section.middle_ = middle_of(*std::ranges::max_element(pieces, {}, area_of));
  return section;
}

OrientedBox<double> Section::layer(double low, double high) const {
  const Vec2 half = (high_ - low_) * 0.5;
  return {at(low_ + half, (low + high) / 2),
          u_,
          v_ * side_,
          normal(),
          {half.x, half.y, (high - low) / 2}};
}

Box<double> Section::box() const {
  const Box<double> whole =
      Corners{at(outline_[0]), at(outline_[1]), at(outline_[2])}.box().grown(kLift);
  if (is_whole_) return whole;
  const Corners part = {at(low_), at({low_.x, high_.y}), at({high_.x, low_.y})};
  return whole.within(part.box().with(at(high_)).grown(kLift));
}

inline bool Section::may_overlap(Vec2 a, Vec2 b, Vec2 c) const {
  const auto overlap = [](Vec3d places, double low, double high) {
    return lesser(largest(places) - low, high + largest(places * -1.0));
  };
  return lesser(overlap({a.x, b.x, c.x}, low_.x, high_.x),
                overlap({a.y, b.y, c.y}, low_.y, high_.y)) > 0;
}

std::optional<Trace> Section::trace(const OrientedTree& tree, uint32_t triangle) const {
  // Reading a fresh copy of the corners in other pairs than it was written would stall.
  const Vec3d &a = tree.corner(triangle, 0), &b = tree.corner(triangle, 1),
              &c = tree.corner(triangle, 2);
  const double heights[] = {height_of(a) - kLift, height_of(b) - kLift, height_of(c) - kLift};
  const int above = int{heights[0] > 0} | int{heights[1] > 0} << 1 | int{heights[2] > 0} << 2;
  if (above == 0 || above == 7) return {};
  // By the corners that are above: the lower and upper ends of the edge that falls, and of the one
  // that rises. Going from the lower end gives both triangles of an edge the same point.
  static constexpr uint8_t kEnds[7][2][2] = {{},
                                             {{1, 0}, {2, 0}},
                                             {{2, 1}, {0, 1}},
                                             {{2, 1}, {2, 0}},
                                             {{0, 2}, {1, 2}},
                                             {{1, 0}, {1, 2}},
                                             {{0, 2}, {0, 1}}};
  const Vec2 places[] = {place_of(a), place_of(b), place_of(c)};
  const auto crossing = [&](bool rises) {
    const auto [low, high] = kEnds[above][rises ? 1 : 0];
    return zero_between(places[low], heights[low], places[high], heights[high]);
  };
  const Trace found = {crossing(side_ < 0), crossing(side_ > 0)};
  if (!may_overlap(found.from, found.to, found.to)) return {};
  return found;
}

bool Section::is_missed_by(const Trace& trace) const {
  const auto reach_within = [&](Vec2 from, Vec2 to) {
    return greater(cross(to - from, trace.from - from), cross(to - from, trace.to - from));
  };
  return lesser(reach_within(outline_[1], outline_[2]), reach_within(outline_[2], outline_[0])) <
         -kOnLine * outline_[1].x;
}

bool Section::is_skirted_by(const Trace& trace) const {
  // Anything shorter may as well run across such a strip.
  constexpr double kLeastLength = 20 * kLift;
  const Vec2 run = trace.to - trace.from;
  if (!is_broad() || dot(run, run) < kLeastLength * kLeastLength) return false;
  const auto skirts = [&](Vec2 from, Vec2 to) {
    const double reach =
        greater(cross(to - from, trace.from - from), cross(to - from, trace.to - from));
    return reach * std::abs(reach) < kLift * kLift * dot(to - from, to - from);
  };
  return skirts(outline_[0], outline_[1]) || skirts(outline_[1], outline_[2]) ||
         skirts(outline_[2], outline_[0]);
}

Vec2 Section::beyond_strips(Vec2 point) const {
  for (size_t k = 0; k < 3; ++k) {
    const Vec2 edge = outline_[(k + 1) % 3] - outline_[k];
    const Vec2 inward = Vec2{-edge.y, edge.x} * (1 / length(edge));
    point = point + inward * greater(kLift - dot(point - outline_[k], inward), 0.0);
  }
  return point;
}

bool Section::is_touched_by(const Corners& other) const {
  // Where two faces meet more steeply, the wedge between them is too short to matter.
  constexpr double kCosineOfWidestWedge = 0.85;
  const Vec3d facing = other.normal();
  if (dot(facing, normal()) >= 0) return false;
  const Vec3d heights = {height_of(other.a), height_of(other.b), height_of(other.c)};
  return largest(heights) > -kLift / 2 && -largest(heights * -1.0) <= kLift &&
         std::abs(dot(facing, w_)) > kCosineOfWidestWedge * length(facing) &&
         may_overlap(place_of(other.a), place_of(other.b), place_of(other.c));
}

Traces traces_within(const Polygon& polygon, const Traces& traces) {
  Traces within;
  if (traces.empty()) return within;
  Vec2 low = polygon[0], high = low;
  for (const Vec2 corner : polygon) {
    low = least_of(low, corner);
    high = most_of(high, corner);
  }
  for (const Trace& trace : traces) {
    const auto [from, to] = trace;
    if (greater(greater(lesser(from.x, to.x) - high.x, low.x - greater(from.x, to.x)),
                greater(lesser(from.y, to.y) - high.y, low.y - greater(from.y, to.y))) > 0)
      continue;
    const auto part = part_within(trace, polygon);
    if (part && length(part->to - part->from) > 10 * kOnLine) within.push_back(*part);
  }
  return within;
}

std::array<Tract, 2> halve(const Polygon& polygon, const Traces& traces, uint64_t& scatter) {
  const size_t chosen = choose_cut(polygon, traces, scatter);
  const Line line(traces[chosen].from, traces[chosen].to);
  std::array<Polygon, 2> halves = halves_of(polygon, line);
  std::array<Tract, 2> tracts;
  for (const int side : {0, 1}) {
    if (has_interior(halves[side])) tracts[side].polygon = std::move(halves[side]);
  }
  for (size_t i = 0; i < traces.size(); ++i) {
    if (i == chosen) continue;
    const double from = line.left(traces[i].from);
    const double to = line.left(traces[i].to);
    if (const auto part = left_part(traces[i], from, to)) tracts[0].traces.push_back(*part);
    if (const auto part = left_part(traces[i], -from, -to)) tracts[1].traces.push_back(*part);
  }
  return tracts;
}

void divide(const Polygon& polygon, const Traces& traces, FunctionRef<bool(const Polygon&)> is_in,
            std::vector<Polygon>& in, std::vector<Polygon>& out, std::optional<int> winding) {
  Divider{is_in, in, out}.divide(polygon, traces_within(polygon, traces), winding);
}

}  // namespace sdfbake
