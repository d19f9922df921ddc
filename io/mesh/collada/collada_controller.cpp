#include "io/mesh/collada/collada_controller.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>

#include "io/mesh/collada/collada_geometry.hpp"
#include "io/mesh/parsing/lines.hpp"

namespace sdfbake::mesh_io {
namespace {

Vec3d vector_at(std::span<const double> numbers, size_t first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

Vec3d unit(Vec3d v) { return v * (1 / length(v)); }

// From their series, since the C library's round differently on each processor. Quarter turns come
// out exact.
std::pair<double, double> cosine_and_sine(double degrees) {
  int quarters = 0;
  const double x = std::remquo(degrees, 90.0, &quarters) * (std::numbers::pi / 180);
  double cosine = 1, sine = 1;
  for (int n = 18; n > 0; n -= 2) {
    cosine = 1 - cosine * x * x / (n * (n - 1));
    sine = 1 - sine * x * x / (n * (n + 1));
  }
  std::pair result(cosine, sine * x);
  for (int i = 0; i < (quarters & 3); ++i) result = {-result.second, result.first};
  return result;
}

Affine rotation(Vec3d axis, double degrees) {
  if (length(axis) == 0) return {};
  double cosine = 0, sine = 0;
  std::tie(cosine, sine) = cosine_and_sine(degrees);
  axis = unit(axis);
  const auto turned = [&](Vec3d v) {
    return v * cosine + cross(axis, v) * sine + axis * (dot(axis, v) * (1 - cosine));
  };
  return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
}

Affine step_of(const ColladaDocuments& documents, Element step) {
  if (is_a(step, "matrix")) return Affine::from_rows(documents.numbers_of(step, 16));
  if (is_a(step, "translate")) return {.shift = vector_at(documents.numbers_of(step, 3), 0)};
  if (is_a(step, "scale")) return Affine::scaling(vector_at(documents.numbers_of(step, 3), 0));
  if (is_a(step, "rotate")) {
    const Buffer<double> numbers = documents.numbers_of(step, 4);
    return rotation(vector_at(numbers, 0), numbers[3]);
  }
  if (is_a(step, "lookat")) {
    const Buffer<double> numbers = documents.numbers_of(step, 9);
    const Vec3d back = unit(vector_at(numbers, 0) - vector_at(numbers, 3));
    const Vec3d right = unit(cross(vector_at(numbers, 6), back));
    return {right, cross(back, right), back, vector_at(numbers, 0)};
  }
  if (is_a(step, "skew") && documents.numbers_of(step, 7)[0] != 0) {
    documents.refuse(step, "is a kind of transform that sdfbake does not read");
  }
  return {};
}

std::vector<std::string_view> names_of(Element source) {
  std::vector<std::string_view> names;
  for (const char* kind : {"Name_array", "IDREF_array", "SIDREF_array"}) {
    for (std::string_view text = source.child_value(kind); !first_word(text).empty();) {
      names.push_back(take_word(text));
    }
  }
  return names;
}

class Deformer {
 public:
  Deformer(ColladaDocuments& documents, Element instance, const Affine& node, Warnings& warnings)
      : documents_(documents), instance_(instance), node_(node), warnings_(warnings) {}

  // A skin may have a morph for its source, so there is no call for a longer chain.
  Deformed shape_of(Element from, const char* attribute, int depth = 0) {
    const Element source =
        documents_.follow(from, from.attribute(attribute).value(), {"controller", "geometry"});
    if (is_a(source, "geometry")) return {polygons_of(documents_, source, warnings_), false};
    if (depth > 8) documents_.refuse(source, "is in a cycle of controllers");
    const Element skin = source.child("skin");
    const Element morph = source.child("morph");
    if (!skin && !morph) documents_.refuse(source, "has neither a skin nor a morph");
    Deformed shape = shape_of(skin ? skin : morph, "source", depth + 1);
    if (skin) {
      apply_skin(skin, shape.polygons);
      shape.is_skinned = true;
    } else {
      apply_morph(morph, shape.polygons.points);
    }
    return shape;
  }

 private:
  Element part_of(Element parent, const char* name) const {
    if (!parent.child(name)) documents_.refuse(parent, fmt::format("has no <{}>", name));
    return parent.child(name);
  }

  void apply_morph(Element morph, Buffer<Vec3d>& points) {
    const Element targets = part_of(morph, "targets");
    const auto names = names_of(source_of(documents_, targets, "MORPH_TARGET"));
    const Buffer<double> weights =
        values_of(documents_, source_of(documents_, targets, "MORPH_WEIGHT"), 1);
    const bool is_relative = std::string_view(morph.attribute("method").value()) == "RELATIVE";
    const Buffer<Vec3d> base = points;
    for (size_t k = 0; k < std::min(names.size(), weights.size()); ++k) {
      if (weights[k] == 0) continue;
      const Element geometry = documents_.follow(targets, names[k], {"geometry"});
      const Buffer<Vec3d> target = polygons_of(documents_, geometry, warnings_).points;
      if (target.size() != base.size())
        documents_.refuse(geometry, "differs in size from the mesh that it morphs");
      for (size_t i = 0; i < base.size(); ++i) {
        points[i] = points[i] + (is_relative ? target[i] : target[i] - base[i]) * weights[k];
      }
    }
  }

  Affine to_outermost(Element node) const {
    Affine transform;
    for (size_t depth = 1; is_a(node, "node"); node = node.parent()) {
      check_depth(depth++);
      transform = transform_of(documents_, node).after(transform);
    }
    return transform;
  }

  // A joint that has no node leaves its points as they were bound.
  std::vector<Affine> joints_of(Element skin) {
    std::vector<Element> skeletons;
    for (const Element skeleton : instance_.children("skeleton")) {
      skeletons.push_back(documents_.find_joint(
          instance_,
          first_word(skeleton.child_value()).substr(*skeleton.child_value() == '#' ? 1 : 0), {}));
    }
    const Element list = part_of(skin, "joints");
    const auto names = names_of(source_of(documents_, list, "JOINT"));
    const Buffer<double> binds =
        values_of(documents_, source_of(documents_, list, "INV_BIND_MATRIX"), 16);
    if (binds.size() < 16 * names.size()) documents_.refuse(list, "has fewer matrices than joints");
    std::vector<Affine> joints(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      if (const Element joint = documents_.find_joint(instance_, names[i], skeletons)) {
        joints[i] = to_outermost(joint).after(Affine::from_rows({&binds[16 * i], 16}));
      } else {
        warnings_.add("missing-joint",
                      "a skin's joint " + excerpt(names[i]) +
                          " has no node; its vertices stay as they were bound",
                      {.line = documents_.line_of(instance_)});
      }
    }
    return joints;
  }

  // Blender writes the matrix of the mesh within its armature here, and not that in the world.
  Affine bind_shape_of(Element skin) const {
    const Element matrix = skin.child("bind_shape_matrix");
    if (!matrix) return {};
    const Buffer<double> numbers = documents_.numbers_of(matrix, 16);
    const std::string_view tool =
        documents_.root().first_element_by_path("asset/contributor").child_value("authoring_tool");
    const bool is_local =
        tool.starts_with("Blender") &&
        numbers == ColladaDocuments::numbers_of(instance_.parent().child("matrix"));
    return is_local ? node_ : Affine::from_rows(numbers);
  }

  void apply_skin(Element skin, Polygons& polygons) {
    const std::vector<Affine> joints = joints_of(skin);
    const Affine bind = bind_shape_of(skin);
    const Element table = part_of(skin, "vertex_weights");
    const Buffer<double> weights = values_of(documents_, source_of(documents_, table, "WEIGHT"), 1);
    const Buffer<uint32_t> counts = documents_.indices_of(table.child("vcount"));
    const Buffer<uint32_t> indices = documents_.indices_of(table.child("v"));
    const size_t stride = stride_of(table);
    const size_t joint_offset = input_of(documents_, table, "JOINT").attribute("offset").as_uint();
    const size_t weight_offset =
        input_of(documents_, table, "WEIGHT").attribute("offset").as_uint();
    if (counts.size() < polygons.points.size() ||
        std::accumulate(counts.begin(), counts.end(), uint64_t{0}) > indices.size() / stride) {
      documents_.refuse(table, "has fewer weights than it counts or its mesh needs");
    }
    const uint32_t* next = indices.data();
    for (size_t i = 0; i < polygons.points.size(); ++i) {
      JointBlend blend;
      for (uint32_t left = counts[i]; left > 0; --left, next += stride) {
        const uint32_t joint = next[joint_offset];
        const uint32_t weight = next[weight_offset];
        if ((joint >= joints.size() && joint != UINT32_MAX) || weight >= weights.size()) {
          documents_.refuse(table, "has an index out of range");
        }
        blend.add(joint == UINT32_MAX ? Affine() : joints[joint], weights[weight]);
      }
      const Affine pose = blend.mean_or({}).after(bind);
      polygons.points[i] = pose(polygons.points[i]);
      if (i == 0) polygons.is_clockwise = pose.mirrors();
    }
  }

  ColladaDocuments& documents_;
  Element instance_;
  const Affine& node_;
  Warnings& warnings_;
};

}  // namespace

Affine transform_of(const ColladaDocuments& documents, Element node) {
  Affine transform;
  for (const Element step : node.children()) transform = transform.after(step_of(documents, step));
  return transform;
}

Deformed deform(ColladaDocuments& documents, Element instance, const Affine& node,
                Warnings& warnings) {
  return Deformer(documents, instance, node, warnings).shape_of(instance, "url");
}

}  // namespace sdfbake::mesh_io
