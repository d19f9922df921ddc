#include "core/solid/exposure.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace sdfbake {
namespace {

// In voxels: a piece narrower than this may lie along a gap that counts as touching.
constexpr double kSliver = 1.5 * kLift;

// Whether there is air around a point, and not just a hairline gap: of seven points on a small
// circle, two neighbours are outside.
bool has_room(const Bodies& bodies, const Section& section, Vec2 point) {
  constexpr Vec2 kSeventhOfATurn = {0.6234898, 0.7818315};
  Vec2 spoke = Vec2{0.9800666, 0.1986693} * (3 * kLift);
  bool was_open = false;
  for (int k = 0; k <= 7; ++k) {
    const bool is_open = !bodies.any_holds(section.at(point + spoke, kLift));
    if (was_open && is_open) return true;
    was_open = is_open;
    spoke = {spoke.x * kSeventhOfATurn.x - spoke.y * kSeventhOfATurn.y,
             spoke.x * kSeventhOfATurn.y + spoke.y * kSeventhOfATurn.x};
  }
  return false;
}

// A sliver may run from open air into a gap. Dropping it then costs nothing, for the pieces
// beside its open part stay.
bool is_in_hairline(const Bodies& bodies, const Section& section, const Polygon& piece) {
  const auto farthest_from = [&](Vec2 point) {
    return *std::ranges::max_element(piece, {}, [&](Vec2 other) { return length(other - point); });
  };
  const Vec2 middle = middle_of(piece);
  if (!has_room(bodies, section, middle)) return true;
  const Vec2 end = farthest_from(middle);
  if (length(end - middle) < 4 * kLift) return false;
  return std::ranges::any_of(std::array{end, farthest_from(end)}, [&](Vec2 tip) {
    const double share = lesser(0.5, 4 * kLift / (length(middle - tip) + kLift));
    return !has_room(bodies, section, tip + (middle - tip) * share);
  });
}

bool loses_only_slivers(const Exposure& exposure, const Polygon& outline) {
  const auto is_kept = [&](Vec2 corner) {
    return std::ranges::any_of(exposure.open, [&](const Polygon& piece) {
      return std::ranges::any_of(piece,
                                 [&](Vec2 other) { return length(other - corner) < kSliver; });
    });
  };
  return std::ranges::all_of(exposure.covered,
                             [](const Polygon& piece) { return width_of(piece) < kLift; }) &&
         std::ranges::all_of(outline, is_kept);
}

// Pieces, and the work on each, grow with the square of the traces.
bool is_a_tangle(const Section& section, const Traces& traces) {
  constexpr double kLeastTraces = 48, kTracesInAVoxel = 16;
  if (!(section.outline()[2].y < kTangleStep)) return false;
  return static_cast<double>(traces.size()) >
         kLeastTraces + kTracesInAVoxel * section.outline()[1].x;
}

// One body, as a section's plane has it.
class Imprint {
 public:
  Imprint(const Bodies& bodies, uint32_t body, const Section& section, const Traces& traces)
      : bodies_(bodies), body_(body), section_(section), traces_(traces) {
    if (traces.empty()) return;
    std::ranges::copy_if(traces, std::back_inserter(cuts_), [&](const Trace& trace) {
      return !bodies.is_closed() || !section.is_skirted_by(trace);
    });
    if (!bodies.is_closed()) return;
    start_ = section.middle();
    at_start_ = bodies[body].count_at(section.at(start_, kLift));
  }

  const Traces& cuts() const { return cuts_; }
  // Counting the traces from one probe is quicker than a probe for each piece.
  bool is_counted() const { return at_start_.has_value(); }

  int winding_at(Vec2 point) const {
    if (!at_start_) return bodies_.sense_at(body_, section_.at(point, kLift));
    const bool has_strips = cuts_.size() < traces_.size();
    return *at_start_ +
           winding_change(traces_, start_, has_strips ? section_.beyond_strips(point) : point);
  }

 private:
  const Bodies& bodies_;
  uint32_t body_;
  const Section& section_;
  const Traces& traces_;
  Traces cuts_;
  Vec2 start_ = {};
  std::optional<int> at_start_;
};

// Subtracts bodies that are over the largest open piece, and returns whether there were any. In a
// deep pile a few cover most faces, and it would take longer to list the others.
bool subtract_covers(const Bodies& bodies, const Section& section, Exposure& exposure,
                     uint32_t own) {
  constexpr size_t kMostPieces = 24;
  const size_t at_first = exposure.covered.size();
  while (!exposure.open.empty() && exposure.open.size() <= kMostPieces) {
    const size_t covered = exposure.covered.size();
    const Section rest = section.around(exposure.open);
    if (const uint32_t body = bodies.one_over(rest, own); body != kNoBody)
      subtract_body(bodies, body, rest, exposure);
    if (exposure.covered.size() == covered) break;
  }
  return exposure.covered.size() > at_first;
}

// Among many bodies, it looks only around what is still open, and takes many pieces by halves.
void subtract_each(const Bodies& bodies, std::span<const uint32_t> some, const Section& section,
                   Exposure& exposure) {
  constexpr size_t kFewBodies = 8, kFewPieces = 4;
  if (some.size() <= kFewBodies) {
    for (const uint32_t body : some) subtract_body(bodies, body, section, exposure);
    return;
  }
  while (!some.empty() && !exposure.open.empty() && exposure.open.size() <= kFewPieces) {
    const Section rest = section.around(exposure.open);
    const OrientedBox<double> layer = rest.layer(kLift, kLift);
    for (const size_t covered = exposure.covered.size();
         !some.empty() && exposure.covered.size() == covered; some = some.subspan(1)) {
      if (bodies.may_reach(some[0], layer)) subtract_body(bodies, some[0], rest, exposure);
    }
  }
  if (some.empty() || exposure.open.empty()) return;
  const std::vector<Polygon> all = std::exchange(exposure.open, {});
  std::vector<std::pair<double, size_t>> places(all.size());
  for (size_t i = 0; i < all.size(); ++i) places[i] = {middle_of(all[i]).x, i};
  std::ranges::sort(places);
  std::vector<Polygon> half;
  for (size_t i = 0; i < all.size(); ++i)
    (2 * i < all.size() ? half : exposure.open).push_back(all[places[i].second]);
  subtract_each(bodies, some, section, exposure);
  half.swap(exposure.open);
  subtract_each(bodies, some, section, exposure);
  exposure.open.insert(exposure.open.end(), half.begin(), half.end());
}

}  // namespace

void subtract_body(const Bodies& bodies, uint32_t body, const Section& section,
                   Exposure& exposure) {
  if (exposure.open.empty()) return;
  const Traces traces = bodies.traces(body, section);
  if (std::exchange(exposure.may_give_up, false) && is_a_tangle(section, traces)) {
    exposure = {.open = {}, .is_tangled = true};
    return;
  }
  const size_t first_covered = exposure.covered.size();
  int sense = 1;
  const Imprint imprint(bodies, body, section, traces);
  const auto holds = [&](Vec2 point) {
    const int found = imprint.winding_at(point);
    sense = lesser(sense, found < 0 ? -1 : 1);
    exposure.faces_a_fold = exposure.faces_a_fold || found < 0;
    return bodies.is_inside(found);
  };
  const auto is_held = [&](const Polygon& piece) { return holds(middle_of(piece)); };
  if (imprint.cuts().empty()) {
    // A small piece may lie where two strips meet, and cannot speak for the others.
    if (!(traces.empty() ? is_held(exposure.open.front()) : holds(section.middle()))) return;
    exposure.covered.insert(exposure.covered.end(), exposure.open.begin(), exposure.open.end());
    exposure.open.clear();
  } else {
    constexpr size_t kFewCuts = 16;
    const bool may_be_deep = imprint.is_counted() && imprint.cuts().size() > kFewCuts;
    for (const Polygon& piece : std::exchange(exposure.open, {}))
      divide(piece, imprint.cuts(), is_held, exposure.covered, exposure.open,
             may_be_deep ? std::optional(imprint.winding_at(middle_of(piece))) : std::nullopt);
  }
  if (!exposure.wants_seals || exposure.covered.size() == first_covered ||
      !bodies.touches(body, section))
    return;
  for (size_t i = first_covered; i < exposure.covered.size(); ++i) {
    const Polygon& piece = exposure.covered[i];
    // A body that winds both ways may have done so under different pieces.
    const bool is_negative = sense < 0 && bodies.is_inside(-1) &&
                             bodies.sense_at(body, section.at(middle_of(piece), kLift)) < 0;
    exposure.seals.push_back({piece, is_negative ? -1 : 1});
  }
}

Exposure subtract_bodies(const Bodies& bodies, const Section& section, Exposure exposure,
                         uint32_t own) {
  if (own != kNoBody) subtract_body(bodies, own, section, exposure);
  if (exposure.open.empty() || (own != kNoBody && bodies.count() == 1)) return exposure;
  const bool faces_own_fold = exposure.faces_a_fold;
  constexpr size_t kManyBodies = 256;
  const bool is_trimmed =
      bodies.count() > kManyBodies && subtract_covers(bodies, section, exposure, own);
  if (!exposure.open.empty()) {
    Bodies::Numbers others =
        is_trimmed ? bodies.near(section.around(exposure.open)) : bodies.near(section);
    others.erase(std::remove(others.begin(), others.end(), own), others.end());
    subtract_each(bodies, {others.data(), others.size()}, section, exposure);
  }
  exposure.faces_a_fold = faces_own_fold;
  return exposure;
}

Exposure expose(const Bodies& bodies, const Section& section, uint32_t own) {
  Exposure exposure = subtract_bodies(
      bodies, section,
      {.open = {section.outline()}, .wants_seals = true, .may_give_up = own != kNoBody}, own);
  if (exposure.is_tangled) return exposure;
  // Two cuts that are in line but for rounding leave a thread between them, which is worth no
  // probe.
  const double thread = section.is_broad() ? kLift / 10 : 0;
  std::erase_if(exposure.open, [&](const Polygon& piece) {
    const double width = width_of(piece);
    if (width > kSliver || (width >= thread && !is_in_hairline(bodies, section, piece)))
      return false;
    exposure.covered.push_back(piece);
    return true;
  });
  exposure.whole = exposure.covered.empty() || loses_only_slivers(exposure, section.outline());
  if (!exposure.whole) return exposure;
  exposure.open.assign(1, section.outline());
  exposure.covered.clear();
  exposure.seals.clear();
  return exposure;
}

}  // namespace sdfbake
