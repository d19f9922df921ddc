// Decides what each part of a mesh is: a solid, a cavity in one, or a sheet.
#pragma once

#include "core/solid/bodies.hpp"
#include "core/solid/parts.hpp"

namespace sdfbake {

struct RoleRules {
  bool trust_normals;
  bool fill_cavities;
};

struct Roles {
  // Each a solid that faces outward, with its caps and its cavities.
  Groups bodies;
  std::vector<uint8_t> has_caps;    // for each body: whether they are more than small patches
  std::vector<OrientedTree> trees;  // as Bodies takes them
  Groups sheets;                    // one group
  Groups two_sided_sheets;          // likewise; these have no backs, and so enclose nothing
};

Roles assign_roles(Points points, std::vector<Part> parts, RoleRules rules);

}  // namespace sdfbake
