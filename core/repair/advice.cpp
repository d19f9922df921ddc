#include "core/repair/advice.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace sdfbake {

void warn_of(const Defects& found, const Plan& plan, Warnings& warnings) {
  if (found.holes > 0 && !plan.fill_holes) {
    warnings.add("holes",
                 fmt::format("the mesh is open ({}, {}), so the field may jump where the "
                             "surface is missing; use --solid, or --fill-holes to only cap them",
                             counted(found.holes, "hole", "holes"),
                             counted(found.open_edges, "open edge", "open edges")));
  }
  const uint64_t doubled = found.duplicates + found.opposite_twins - found.shared_walls;
  if (doubled > 0) {
    warnings.add(
        "doubled-faces",
        fmt::format("{} doubled, and counted once for the sign; remove the copies to silence this",
                    counted(doubled, "face is", "faces are")));
  }
  if (found.shared_walls > 0 && !plan.unite) {
    warnings.add("shared-walls",
                 fmt::format("solids touch along {}; use --union to leave those out",
                             counted(found.shared_walls, "shared face", "shared faces")));
  }
  constexpr const char* kRemedy = "recalculate the normals in the source to silence this";
  if (found.reversed > 0) {
    warnings.add("reversed-faces",
                 fmt::format("{} reversed, and turned for the sign; {}",
                             counted(found.reversed, "face is", "faces are"), kRemedy));
  }
  if (found.inside_out) {
    warnings.add("inside-out",
                 fmt::format("the mesh is inside out, and was reversed for the sign; {}", kRemedy));
  }
  if (found.mirrored_parts > 0) {
    warnings.add("mirrored-parts", fmt::format("{} inside out, and reversed for the sign; {}",
                                               counted(found.mirrored_parts, "mirrored part is",
                                                       "mirrored parts are"),
                                               kRemedy));
  }
  if (found.unorientable_patches > 0) {
    warnings.add("unorientable",
                 fmt::format("{} only one side, so the sign near there may be wrong; use "
                             "--solid or --unsigned, or mend the mesh",
                             counted(found.unorientable_patches, "patch has", "patches have")));
  }
}

}  // namespace sdfbake
