#include "app/commands/bake_item.hpp"

#include <fmt/core.h>

#include <utility>

#include "api/provenance.hpp"
#include "api/stopwatch.hpp"
#include "core/os/machine.hpp"
#include "core/support/text.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {

std::string key_of(const Provenance& made) {
  return hash_bytes(fmt::format("{} {} {}", made.version, made.input_hash, made.options));
}

bool has_key(const std::string& key, const Provenance& own, const MeshSource& source) {
  if (key == key_of(own)) return true;
  References references;
  Warnings said_later;
  parse_source(source, references, said_later);
  return key == key_of(with_references(own, references));
}

void admit_file(const std::filesystem::path& output, uint64_t file_bytes) {
  const uint64_t disk_bytes = writable_bytes(output);
  if (file_bytes <= disk_bytes) return;
  throw Error(Fault::kMachine, {output.string()},
              fmt::format("the output needs about {} of disk space, and only {} is free",
                          size_text(file_bytes), size_text(disk_bytes)),
              "free some space, or write elsewhere");
}

TriangleMesh parse_item(Buffer<char> bytes, const BatchItem& item, BakeRequest& request,
                        Report& report) {
  Stopwatch clock;
  Warnings found;
  MeshFile file = parse_source(source_of(item, bytes), report.references, found);
  bytes = Buffer<char>();  // a parameter lives until its caller's statement ends
  report.triangles = file.mesh.triangles.size();
  report.timings.read_ms += clock.lap_ms();
  report.notes.add_about_input(found, request.recipe.options);
  if (request.recipe.options.up && !file.declared.up_axis) {
    // It is about the option and not the input, so it passes --strict, as a mixed kit has to.
    report.notes.warnings.add(
        "no-up-axis",
        "the file declares no up axis, so --up leaves it as it is; turn it with --axes");
  }
  request.declared = file.declared;
  return std::move(file.mesh);
}

SparseField bake_item(Buffer<char> bytes, BakeRequest request, Backends& backends,
                      const BatchSlot& slot, Report& report) {
  TriangleMesh mesh = parse_item(std::move(bytes), slot.item, request, report);
  Stopwatch clock;
  const std::string input = slot.item.input;
  request.bakes_left = slot.items_left;
  request.on_admitted = [&](const Plan& plan, double memory_bytes) {
    log_detail(fmt::format(
        "{}: {} triangles, voxel size {}, {} samples, about {:.0f} active, about {} of memory",
        input, *report.triangles, plan.layout.grid.voxel_size, dims_text(plan.layout.grid.dims()),
        plan.estimate.active_voxels, size_text(plan.estimate.memory_bytes)));
    report.timings.compute_ms += clock.lap_ms();
    slot.reserve(memory_bytes);
    clock.lap_ms();  // waiting for memory belongs to no stage
  };
  SparseField field = bake_mesh(std::move(mesh), request, backends, report.notes);
  report.timings.compute_ms += clock.lap_ms();
  return field;
}

}  // namespace sdfbake
