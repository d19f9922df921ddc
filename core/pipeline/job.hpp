// A bake as plain values and pointers, which host and device code can both hold.
#pragma once

#include <span>

#include "core/geometry/caps.hpp"
#include "core/geometry/cluster.hpp"
#include "core/geometry/sample.hpp"
#include "core/geometry/search.hpp"
#include "core/geometry/sweep.hpp"
#include "core/plan/plan.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

// Samples are counted from Plan::base. The members named as in Surface mean the same.
struct BakeJob {
  Box<int32_t> box;
  ValueRule rule;
  // How far from the mesh, in voxels, a distance is needed on each side; with a margin, so that
  // whether a triangle just beyond is measured or not cannot change a sample.
  float inside_reach, outside_reach;
  // The larger finite one, and at least 1: a cell that no triangle is this near has one count.
  float near_reach;
  bool with_faces;
  bool search;

  const Vec3d* points;
  const Triangle* triangles;
  uint32_t triangle_count;
  uint32_t measured;
  const int32_t* faces;
  const Triangle* closed;
  uint32_t closed_count;
  const uint32_t* folded;
  CapTreeView caps;
  // Only the host reads these.
  const Triangle* shortcut;
  uint32_t shortcut_count;
  CapTreeView shortcut_caps;
  // Triangles that the host has taken out of `triangles`, and measures in clusters.
  const Cluster* clusters;
  uint32_t cluster_count;
  const ClusterMember* members;
  SearchTreeView search_tree;
  bool is_sifted;  // as in SearchTree

  // What has a window: each triangle, and then each cluster.
  SDFBAKE_SHARED uint32_t window_count() const { return triangle_count + cluster_count; }
  SDFBAKE_SHARED BrickSweep window(uint32_t i, const Box<int32_t>& region, int grain) const {
#ifndef __CUDA_ARCH__
    if (i >= triangle_count) return {clusters[i - triangle_count].bounds(), near_reach, region};
#endif
    return {corners_of(points, triangles[i]), near_reach, region, grain};
  }

  SDFBAKE_SHARED bool is_open() const { return caps.shape.items > 0; }
  // The counts that mean outside where there are no caps.
  SDFBAKE_SHARED OutsideCounts closed_outside() const { return outside_counts(0, caps.rule); }
  SDFBAKE_SHARED float reach(bool inside) const { return inside ? inside_reach : outside_reach; }
  SDFBAKE_SHARED uint32_t face_of(uint32_t triangle) const {
    return faces == nullptr ? triangle : static_cast<uint32_t>(faces[triangle]);
  }
};

// The members that do not come from the surface.
BakeJob job_settings(const Plan& plan);

// place(array) returns where the back end can read that array, or null for an empty one.
template <class Place>
BakeJob make_job(const Surface& surface, const Plan& plan, Place place) {
  BakeJob job = job_settings(plan);
  job.points = place(std::span(surface.points));
  job.triangles = place(std::span(surface.triangles));
  job.triangle_count = static_cast<uint32_t>(surface.triangles.size());
  job.measured = surface.measured;
  job.faces = job.with_faces ? place(std::span(surface.faces)) : nullptr;
  job.closed = place(std::span(surface.closed));
  job.closed_count = static_cast<uint32_t>(surface.closed.size());
  job.folded = place(std::span(surface.folded));
  job.caps = {surface.caps.shape, place(std::span(surface.caps.nodes)),
              place(std::span(surface.caps.caps)), plan.inside_is()};
  job.search_tree = {surface.search.shape, place(std::span(surface.search.nodes)),
                     place(std::span(surface.search.items))};
  job.is_sifted = surface.search.is_sifted;
  return job;
}

BakeJob make_host_job(const Surface& surface, const Plan& plan);

}  // namespace sdfbake
