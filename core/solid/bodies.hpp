// Closed surfaces, each with an inside of its own. Their union is the solid.
#pragma once

#include <vector>

#include "core/mesh/oriented_tree.hpp"
#include "core/mesh/section.hpp"
#include "core/mesh/wide_box_tree.hpp"
#include "core/repair/probe.hpp"

namespace sdfbake {

// Triangles in groups: group i has those from starts[i] up to starts[i + 1].
struct Groups {
  Buffer<Triangle> triangles;
  Buffer<int32_t> faces;  // for each triangle; empty where nobody asks
  std::vector<uint32_t> starts = {0};

  uint32_t count() const { return static_cast<uint32_t>(starts.size() - 1); }
  Triangles operator[](uint32_t group) const {
    return Triangles(triangles).subspan(starts[group], starts[group + 1] - starts[group]);
  }
  void end_group() { starts.push_back(static_cast<uint32_t>(triangles.size())); }
  uint32_t group_of(uint32_t triangle) const;
};

Groups one_group(Triangles triangles);

constexpr uint32_t kNoBody = UINT32_MAX;

// It refers to its arguments. Several threads may use it at once.
class Bodies {
 public:
  // `trees` has those that were built before, in their groups' places, and empty ones for the rest.
  Bodies(Points points, const Groups& groups, InsideIs rule, std::vector<OrientedTree> trees = {});
  // Of one group, which need not be closed: the probe has its winding number.
  Bodies(Points points, const Groups& group, InsideIs rule, const WindingProbe* open);

  std::vector<OrientedTree> release_trees() && { return std::move(trees_); }

  uint32_t count() const { return static_cast<uint32_t>(trees_.size()); }
  const OrientedTree& operator[](uint32_t body) const { return trees_[body]; }

  // +1 or -1 where the body winds that way around the point, and otherwise 0.
  int sense_at(uint32_t body, Vec3d point) const;
  bool is_inside(int sense) const {
    return sense > 0 || (sense < 0 && rule_ == InsideIs::kNonZero);
  }
  bool any_holds(Vec3d point, uint32_t except = kNoBody) const;

  // Where a ray crosses the bodies' faces, nearest first.
  struct Wall {
    double t;
    int step;      // +1 going in, -1 coming out
    Vec3d normal;  // of unit length
    uint32_t body;
  };
  using Walls = boost::container::small_vector<Wall, 8>;
  Walls walls_along(const Ray& ray) const;

  template <class Visit>
  void find_touching(const Box<double>& box, Visit visit) const {
    boxes_.find_touching(outer_box(box), visit);
  }
  using Numbers = boost::container::small_vector<uint32_t, 16>;
  // The bodies that may reach a section's plane. Those around its middle come first: they are the
  // likeliest to cover it.
  Numbers near(const Section& section) const;
  // Whether one of those may lie over a section's layer, and not beside it.
  bool may_reach(uint32_t body, const OrientedBox<double>& flat) const;
  // A closed body that holds the section's middle, or kNoBody.
  uint32_t one_over(const Section& section, uint32_t except) const;
  Traces traces(uint32_t body, const Section& section) const;
  // Whether no body reaches into the section's plane over its triangle. It may miss that, but is
  // quick.
  bool is_clear(const Section& section) const;
  // Whether no face crosses that plane there.
  bool is_uncut(const Section& section) const;
  bool is_closed() const { return open_ == nullptr; }
  // Whether the body has a face that Section::is_touched_by.
  bool touches(uint32_t body, const Section& section) const;

 private:
  // Eight points around a body, from the middle of its box: its corners, if it has no more.
  class Hull {
   public:
    Hull() = default;
    explicit Hull(const OrientedTree& body);
    // Whether it may come within `half` of a place, along a direction.
    bool may_reach(Vec3d place, Vec3d direction, double half) const;

   private:
    static constexpr int kPoints = 8;
    float axes_[3][kPoints];
    Vec3d middle_;
    double rounding_;
  };

  InsideIs rule_;
  const WindingProbe* open_ = nullptr;
  std::vector<OrientedTree> trees_;
  Buffer<Hull> hulls_;
  WideBoxTree boxes_;
};

}  // namespace sdfbake
