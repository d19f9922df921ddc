// A mesh's whole way to its field. The library's bake() and the command both go through here.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "api/admission.hpp"
#include "api/backends.hpp"
#include "api/options/recipe.hpp"
#include "core/surface/surface.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {

// Beyond the recipe, these are for callers that know more than one call's worth.
struct BakeRequest {
  const Recipe& recipe;
  // Where the field will go. A job that could not be written there is refused before the work.
  std::optional<Output> output = {};
  // This one and those that follow, which may together repay the GPU's start.
  size_t bakes_left = 1;
  // What the job is admitted with: more than the bake alone, if the caller adds to it.
  MemoryNeed memory_need = [](const Plan& plan) { return plan.estimate.memory_bytes; };
  // Called once the job is admitted. It may wait until that much memory is free.
  std::function<void(const Plan&, double memory_bytes)> on_admitted = {};
  // Computes the field a second time.
  std::function<void(const Surface&, const Plan&, const SparseField&)> cross_check = {};
  // What the mesh's file says of its coordinates.
  Declared declared = {};
  // The caller can do with a field whose values are on the card: see BakeNotes::card_values.
  bool may_stay_on_card = false;
};

// What a bake learns on its way. If it fails, what it had learnt stays.
struct BakeNotes {
  Warnings warnings;
  std::optional<Matrix4> mesh_to_field;
  std::optional<double> voxel_size;
  std::optional<std::string> backend;
  std::optional<double> device_ms;
  std::span<const float> card_values;  // as in Computed

  // Keeps a step's warnings about the input, and refuses the first if the options are strict.
  void add_about_input(const Warnings& found, const BakeOptions& options);
};

// Runs in the current scope. Throws Error, Cancelled or std::bad_alloc.
SparseField bake_mesh(TriangleMesh mesh, const BakeRequest& request, Backends& backends,
                      BakeNotes& notes);

}  // namespace sdfbake
