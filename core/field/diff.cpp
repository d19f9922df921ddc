#include "core/field/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstring>

#include "core/field/block_view.hpp"
#include "core/field/field_builder.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

constexpr double kSlackVoxels = 0.001;

// A brick's worth of one field's samples.
struct Samples {
  BrickMask active;
  std::array<float, kBrickSamples> values;
  std::array<int32_t, kBrickSamples> faces;

  void expand(const SparseField& field, BrickView view) {
    active = view.brick != nullptr ? view.brick->active : BrickMask{};
    expand_values(field, view, values);
    if (field.has_faces) expand_faces(view, faces);
  }
};

// Whether a set of cells is all inactive and outside, or all inactive and inside.
struct Sides {
  bool outside = true;
  bool inside = true;

  void add(const void* stored, bool is_inside) {
    outside = outside && stored == nullptr && !is_inside;
    inside = inside && stored == nullptr && is_inside;
  }
  bool uniform() const { return outside || inside; }
};

// Of two blocks at one place, the bricks that either stores or that lie on different sides.
BlockMask unlike_bricks(BlockView a, BlockView b) {
  BlockMask unlike;
  for (int word = 0; word < BlockMask::kWords; ++word) {
    const auto stored = [&](BlockView view) {
      return view.block != nullptr ? view.block->stored.words[word] : 0;
    };
    const auto inside = [&](BlockView view) {
      return view.block != nullptr ? view.block->inside.words[word] : -uint64_t{view.inside};
    };
    unlike.words[word] = stored(a) | stored(b) | (inside(a) ^ inside(b));
  }
  return unlike;
}

// Counts, with what it takes to pick the worst sample of several tallies.
struct Tally : SampleCounts {
  double worst_rank = -1;

  void consider(double rank, const SamplePair& pair) {
    if (rank <= worst_rank) return;
    worst_rank = rank;
    worst = pair;
  }
  void add(const Tally& later) {
    compared += later.compared;
    over_tolerance += later.over_tolerance;
    sign_flips += later.sign_flips;
    not_finite += later.not_finite;
    other_faces += later.other_faces;
    max_error_voxels = greater(max_error_voxels, later.max_error_voxels);
    squared_errors += later.squared_errors;
    if (later.worst) consider(later.worst_rank, *later.worst);
  }
};

class Comparison {
 public:
  Comparison(const SparseField& a, const SparseField& b, Index3 offset, const DiffOptions& options)
      : a_(a),
        b_(b),
        offset_(offset),
        tolerance_voxels_(options.tolerance_voxels),
        range_(compared_range(a, b, options)) {}

  SampleCounts run() const {
    const std::vector<Index3> places = block_places();
    ProgressCounter progress("comparing", places.size());
    Tally all;
    for (const Tally& run :
         map_runs(places.size(), 1 + places.size() / 4096, [&](size_t begin, size_t end) {
           Tally tally;
           for (size_t i = begin; i < end; ++i) compare_block(places[i], tally);
           progress.add(end - begin);
           return tally;
         })) {
      all.add(run);
    }
    return static_cast<const SampleCounts&>(all);
  }

 private:
  // The places of the first field's blocks where either field is anything but outside.
  std::vector<Index3> block_places() const {
    std::vector<Index3> places = a_.solid_blocks;
    const auto add = [&](Index3 first) { places.push_back(first); };
    for (const Block& block : a_.blocks) add(block.first);
    for (const Block& block : b_.blocks)
      for_each_cell(cell_at(block.first - offset_, kBlockSide), kBlockSide, add);
    for (const Index3 first : b_.solid_blocks)
      for_each_cell(cell_at(first - offset_, kBlockSide), kBlockSide, add);
    std::sort(places.begin(), places.end());
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
  }

  // `count` samples, from `index` on, that all hold this pair of values.
  void add_samples(Index3 index, float a, float b, uint64_t count, Tally& tally) const {
    tally.compared += count;
    if (!std::isfinite(a) || !std::isfinite(b)) {
      tally.not_finite += count;
      tally.over_tolerance += count;
      return tally.consider(INFINITY, {index, a, b});
    }
    a = clamped(a, range_.low, range_.high);
    b = clamped(b, range_.low, range_.high);
    if (a == b) return;
    const double error = std::abs(double{a} - b) / a_.grid.voxel_size;
    tally.over_tolerance += error > tolerance_voxels_ ? count : 0;
    tally.sign_flips += (a < 0) != (b < 0) ? count : 0;
    tally.squared_errors += error * error * static_cast<double>(count);
    tally.max_error_voxels = greater(tally.max_error_voxels, error);
    tally.consider(error, {index, a, b});
  }

  void compare_uniform(Index3 first, int side, bool a_inside, bool b_inside, Tally& tally) const {
    if (a_inside == b_inside) return;
    add_samples(first, a_inside ? -a_.inside_limit : a_.outside_limit,
                b_inside ? -b_.inside_limit : b_.outside_limit, side * side * side, tally);
  }

  void compare_block(Index3 first, Tally& tally) const {
    const BlockView in_a = block_at(a_, first);
    const Index3 b_corner = cell_start(first + offset_, kBlockSide);
    std::array<BlockView, 8> in_b = {};
    const auto b_block = [&](Index3 index) -> BlockView& {
      const Index3 step = index - b_corner;
      return in_b[step.x / kBlockSide * 4 + step.y / kBlockSide * 2 + step.z / kBlockSide];
    };
    Sides block_sides;
    for_each_cell(cell_at(first + offset_, kBlockSide), kBlockSide, [&](Index3 place) {
      const BlockView view = b_block(place) = block_at(b_, place);
      block_sides.add(view.block, view.inside);
    });
    if (in_a.block == nullptr && block_sides.uniform()) {
      return compare_uniform(first, kBlockSide, in_a.inside, block_sides.inside, tally);
    }

    const auto b_brick = [&](Index3 index) { return b_block(index).brick_at(b_, index); };
    const bool is_aligned = b_corner == first + offset_;
    (is_aligned ? unlike_bricks(in_a, in_b[0]) : BlockMask::filled(true)).for_each([&](int number) {
      const Index3 place = first + brick_offset(number).as<int64_t>();
      const BrickView view = in_a.brick_at(a_, place);
      if (is_aligned && counts_as_same(view.brick, b_brick(place + offset_).brick, tally)) return;
      Sides sides;
      for_each_cell(cell_at(place + offset_, kBrickSide), kBrickSide, [&](Index3 other) {
        const BrickView other_view = b_brick(other);
        sides.add(other_view.brick, other_view.inside);
      });
      if (view.brick == nullptr && sides.uniform()) {
        compare_uniform(place, kBrickSide, view.inside, sides.inside, tally);
      } else {
        Samples ours;
        ours.expand(a_, view);
        compare_brick(place, ours, gather(place + offset_, b_brick), tally);
      }
    });
  }

  // Most bricks of a regression test are the same to the bit, and then only need to be counted.
  bool counts_as_same(const Brick* a, const Brick* b, Tally& tally) const {
    if (a == nullptr || b == nullptr || a->active != b->active || a->inside != b->inside) {
      return false;
    }
    const int count = a->active.count();
    const auto same = [&](const void* ours, const void* theirs) {
      return count == 0 || std::memcmp(ours, theirs, count * sizeof(float)) == 0;
    };
    if (!same(a->values, b->values)) return false;
    if (a_.has_faces && b_.has_faces && !same(a->faces, b->faces)) return false;
    // An inactive sample's sign is that of its limit, which may be zero.
    if ((a_.inside_limit > 0) != (b_.inside_limit > 0)) return false;
    const auto is_finite = [](float value) { return std::abs(value) <= FLT_MAX; };
    if (std::count_if(a->values, a->values + count, is_finite) != count) return false;
    tally.compared += count;
    return true;
  }

  // The second field's samples in a cube that may straddle its bricks.
  template <class BrickAt>
  Samples gather(Index3 cube, const BrickAt& b_brick) const {
    Samples samples;
    if (cube == cell_start(cube, kBrickSide)) {
      samples.expand(b_, b_brick(cube));
      return samples;
    }
    samples.active = {};
    for_each_cell(cell_at(cube, kBrickSide), kBrickSide, [&](Index3 first) {
      Samples part;
      part.expand(b_, b_brick(first));
      const IndexBox shared = cell_at(first, kBrickSide).within(cell_at(cube, kBrickSide));
      for (int64_t x = shared.low.x; x <= shared.high.x; ++x) {
        for (int64_t y = shared.low.y; y <= shared.high.y; ++y) {
          for (int64_t z = shared.low.z; z <= shared.high.z; ++z) {
            const int from = sample_number(Index3{x, y, z});
            const int to = sample_number(Index3{x, y, z} - cube);
            samples.active.set(to, part.active[from]);
            samples.values[to] = part.values[from];
            if (b_.has_faces) samples.faces[to] = part.faces[from];
          }
        }
      }
    });
    return samples;
  }

  void compare_brick(Index3 first, const Samples& a, const Samples& b, Tally& tally) const {
    const bool has_faces = a_.has_faces && b_.has_faces;
    const auto is_negative = [](float value) { return value < 0; };
    const BrickMask a_inside = mask_where(a.values, is_negative);
    BrickMask compared = mask_where(b.values, is_negative);
    for (int word = 0; word < BrickMask::kWords; ++word) {
      compared.words[word] ^= a_inside.words[word];
      compared.words[word] |= a.active.words[word] | b.active.words[word];
    }
    compared.for_each([&](int n) {
      const Index3 index = first + sample_offset(n).as<int64_t>();
      add_samples(index, a.values[n], b.values[n], 1, tally);
      if (has_faces && a.active[n] && b.active[n] && a.faces[n] != b.faces[n]) {
        ++tally.other_faces;
        tally.consider(0, {index, a.values[n], b.values[n]});
      }
    });
  }

  const SparseField& a_;
  const SparseField& b_;
  Index3 offset_;
  double tolerance_voxels_;
  ValueRange range_;
};

// Samples must agree at the corners of both boxes, and so everywhere between.
std::optional<Index3> line_up(const Grid& a, const Grid& b, std::vector<std::string>& reasons) {
  const double drift = (b.voxel_size - a.voxel_size) / a.voxel_size;
  const Vec3d origins = (a.origin_world - b.origin_world) * (1 / a.voxel_size);
  // How far, in voxels, a's sample i lies from b's sample i + offset.
  const auto gap = [&](int axis, double i, double offset) {
    return origins[axis] - offset - (i + offset) * drift;
  };
  const IndexBox origin_only = {{0, 0, 0}, {0, 0, 0}};
  const Box<double> a_box = (a.box.empty() ? origin_only : a.box).as<double>();
  const Box<double> b_box = b.box.as<double>();

  Vec3d offset = {};
  Vec3d misfit = {};
  for (int axis = 0; axis < 3; ++axis) {
    offset[axis] = std::round(gap(axis, a_box.low[axis], 0) / (1 + drift));
    std::vector<double> ends = {a_box.low[axis], a_box.high[axis]};
    if (!b.box.empty()) {
      ends.insert(ends.end(), {b_box.low[axis] - offset[axis], b_box.high[axis] - offset[axis]});
    }
    for (const double end : ends) {
      misfit[axis] = greater(misfit[axis], std::abs(gap(axis, end, offset[axis])));
    }
    if (!(std::abs(offset[axis]) < 0x1p50)) misfit[axis] = INFINITY;
  }
  if (largest(misfit) <= kSlackVoxels && std::abs(drift) <= kSlackVoxels)
    return offset.as<int64_t>();

  if (std::abs(drift) * (1 + largest(a_box.high - a_box.low)) > kSlackVoxels) {
    reasons.push_back(fmt::format("the grids do not line up: the voxel sizes are {} and {}",
                                  a.voxel_size, b.voxel_size));
  } else {
    reasons.push_back(fmt::format(
        "the grids do not line up: their origins put samples ({:.3g}, {:.3g}, {:.3g}) voxels apart",
        misfit.x, misfit.y, misfit.z));
  }
  return {};
}

// Another tool's file tells only the limit, and float16 rounds that.
bool same_band(const FieldLayout& a, const FieldLayout& b) {
  const auto same_side = [&](double Band::* voxels, float FieldLayout::* limit) {
    const double slack =
        kSlackVoxels * a.grid.voxel_size + (a.is_half != b.is_half ? a.*limit * 0x1p-10 : 0);
    return a.band.*voxels == b.band.*voxels || std::abs(a.*limit - b.*limit) <= slack;
  };
  return same_side(&Band::outside_voxels, &FieldLayout::outside_limit) &&
         (!a.is_signed || !b.is_signed ||
          same_side(&Band::inside_voxels, &FieldLayout::inside_limit));
}

void compare_layouts(const FieldLayout& a, const FieldLayout& b, const DiffOptions& options,
                     std::vector<std::string>& reasons) {
  const auto which = [](bool first) { return first ? "first" : "second"; };
  if (!options.common_band && !same_band(a, b)) {
    reasons.push_back(fmt::format("the bands differ: {} against {} (see --common-band)",
                                  band_text(a.band), band_text(b.band)));
  }
  if (a.is_signed != b.is_signed) {
    reasons.push_back(fmt::format("the {} is signed and the {} unsigned", which(a.is_signed),
                                  which(b.is_signed)));
  }
  if (a.has_faces != b.has_faces) {
    reasons.push_back(fmt::format("only the {} has closest faces", which(a.has_faces)));
  }
}

}  // namespace

double SampleCounts::rms_error_voxels() const {
  const uint64_t finite = compared - not_finite;
  return finite == 0 ? 0 : std::sqrt(squared_errors / static_cast<double>(finite));
}

ValueRange compared_range(const FieldLayout& a, const FieldLayout& b, const DiffOptions& options) {
  ValueRange range = {-INFINITY, INFINITY};
  if (!options.common_band) return range;
  for (const FieldLayout* field : {&a, &b}) {
    if (field->band.inside_voxels != kNoLimit) range.low = greater(range.low, -field->inside_limit);
    if (field->band.outside_voxels != kNoLimit)
      range.high = lesser(range.high, field->outside_limit);
  }
  return range;
}

Difference diff_fields(const SparseField& a, const SparseField& b, const DiffOptions& options) {
  Difference difference;
  std::vector<std::string>& reasons = difference.reasons;
  difference.offset = line_up(a.grid, b.grid, reasons);
  compare_layouts(a, b, options, reasons);
  if (!difference.offset) return difference;

  const SampleCounts& found = difference.samples =
      Comparison(a, b, *difference.offset, options).run();
  const auto report = [&](uint64_t count, const std::string& one, const std::string& many) {
    if (count > 0) reasons.push_back(counted(count, one, many));
  };
  const std::string by_more = " by more than " + voxels_text(options.tolerance_voxels);
  report(found.over_tolerance - found.not_finite, "sample differs" + by_more,
         "samples differ" + by_more);
  report(found.not_finite, "sample is NaN or infinite", "samples are NaN or infinite");
  report(found.other_faces, "sample has another closest face", "samples have another closest face");
  return difference;
}

}  // namespace sdfbake
