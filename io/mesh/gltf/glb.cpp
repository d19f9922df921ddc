// Binary glTF 2: the container, and the scene whose nodes place the meshes.
//
// Only what bears on the shape is looked at. A general loader would also decode images, open other
// files and stop at a broken material.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "io/mesh/formats.hpp"
#include "io/mesh/gltf/gltf_shape.hpp"

namespace sdfbake::mesh_io {
namespace {

constexpr size_t kMaxNodeDepth = 1024;
constexpr size_t kHeaderBytes = 12;
constexpr size_t kChunkHeaderBytes = 8;

struct Chunks {
  std::string_view json, binary;
};

// What follows the header, as far as the header says.
std::string_view contents_of(const Input& input) {
  const std::string_view bytes = input.bytes;
  if (!looks_like_glb(bytes))
    refuse(input.place(begin_of(bytes)), "a GLB file starts with \"glTF\"");
  const size_t size = bytes.size() < kHeaderBytes ? 0 : load<uint32_t>(bytes.data() + 8);
  if (std::max(size, kHeaderBytes) > bytes.size()) {
    refuse(input.place(end_of(bytes)),
           fmt::format("the file is truncated: it has {} bytes and needs {}", bytes.size(),
                       std::max(size, kHeaderBytes)),
           kCopyAgain);
  }
  if (const auto version = load<uint32_t>(bytes.data() + 4); version != 2) {
    refuse(input.place(bytes.data() + 4), fmt::format("the file is glTF version {}", version),
           "convert it to glTF 2");
  }
  const std::string_view counted = bytes.substr(0, std::max(size, kHeaderBytes));
  warn_of_surplus(input, bytes.substr(counted.size()));
  return counted.substr(kHeaderBytes);
}

Chunks chunks_of(const Input& input) {
  Chunks chunks;
  for (std::string_view rest = contents_of(input); rest.size() >= kChunkHeaderBytes;) {
    const size_t size = load<uint32_t>(begin_of(rest));
    const std::string_view type = rest.substr(4, 4);
    if (size > rest.size() - kChunkHeaderBytes) {
      refuse(input.place(begin_of(rest)), "a chunk is truncated: it runs past the end of the file",
             kCopyAgain);
    }
    const std::string_view data = rest.substr(kChunkHeaderBytes, size);
    if (type == "JSON" && chunks.json.empty()) chunks.json = data;
    if (type.starts_with("BIN") && chunks.binary.empty()) chunks.binary = data;
    if (!chunks.json.empty() && !chunks.binary.empty()) break;
    rest.remove_prefix(kChunkHeaderBytes + size);
  }
  if (chunks.json.empty()) refuse({}, "the file has no JSON chunk");
  return chunks;
}

Vec3d vector_of(const GltfValue& value, double fallback) {
  std::array numbers = {fallback, fallback, fallback};
  value.read_numbers(numbers);
  return {numbers[0], numbers[1], numbers[2]};
}

Affine transform_of(const GltfValue& node) {
  if (const GltfValue matrix = node.member("matrix")) {
    std::array<double, 16> m{};
    matrix.read_numbers(m);
    if (m[3] != 0 || m[7] != 0 || m[11] != 0) matrix.refuse("is not affine, or is transposed");
    return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
  }
  std::array<double, 4> rotation = {0, 0, 0, 1};
  node.member("rotation").read_numbers(rotation);
  return Affine::from_parts(vector_of(node.member("translation"), 0), rotation,
                            vector_of(node.member("scale"), 1));
}

// The copies that EXT_mesh_gpu_instancing makes of a node's mesh; without it, just one.
class Instances {
 public:
  Instances() = default;
  Instances(GltfAccessors& accessors, const GltfValue& node) {
    const GltfValue attributes =
        node.member("extensions").member("EXT_mesh_gpu_instancing").member("attributes");
    const auto get = [&](const char* name, const char* type) -> const GltfAccessor* {
      if (!attributes.member(name)) return nullptr;
      const GltfAccessor& accessor = accessors.get(attributes.member(name), type);
      if (count_ && count_ != accessor.count()) attributes.refuse("differ in their counts");
      count_ = accessor.count();
      return &accessor;
    };
    shifts_ = get("TRANSLATION", "VEC3");
    rotations_ = get("ROTATION", "VEC4");
    scales_ = get("SCALE", "VEC3");
  }

  uint64_t count() const { return count_.value_or(1); }

  Affine operator[](uint64_t i) const {
    std::array<double, 4> rotation = {0, 0, 0, 1};
    for (size_t k = 0; rotations_ != nullptr && k < rotation.size(); ++k) {
      rotation[k] = rotations_->component(rotations_->find(i), k);
    }
    return Affine::from_parts(shifts_ != nullptr ? shifts_->vector(i) : Vec3d{0, 0, 0}, rotation,
                              scales_ != nullptr ? scales_->vector(i) : Vec3d{1, 1, 1});
  }

 private:
  std::optional<uint64_t> count_;
  const GltfAccessor* shifts_ = nullptr;
  const GltfAccessor* rotations_ = nullptr;
  const GltfAccessor* scales_ = nullptr;
};

struct Node {
  enum class State { kUnread, kBeingRead, kRead };

  State state = State::kUnread;
  Affine transform;
  const GltfShape* shape = nullptr;
  Instances instances;
  std::vector<const Node*> children;  // only those with triangles
  size_t height = 1;
  Counts counts;  // of all that it and its descendants place
};

// Each node is read and counted once, so a small file that multiplies its meshes beyond any limit
// is refused before anything is copied.
class Scene {
 public:
  explicit Scene(const GltfFile& file)
      : file_(file), accessors_(file), nodes_(file.root.member("nodes").size()) {
    if (nodes_.empty()) {
      adopt_all_meshes();
    } else {
      for (const uint64_t root : roots()) adopt(top_, read_node(root, 1));
    }
  }

  TriangleMesh mesh() const {
    TriangleMesh mesh = allocate_mesh(top_.counts);
    place(top_, {}, {}, mesh);
    return mesh;
  }

 private:
  // Those of the default scene, or else of the first, or else every node without a parent.
  std::vector<uint64_t> roots() const {
    std::vector<uint64_t> roots;
    const auto append = [](std::vector<uint64_t>& to, const GltfValue& list) {
      for (size_t i = 0; i < list.size(); ++i) to.push_back(list.at(i).whole());
    };
    if (const GltfValue scenes = file_.root.member("scenes"); scenes.size() > 0) {
      append(roots, scenes.at(file_.root.member("scene").whole_or(0)).member("nodes"));
      return roots;
    }
    std::vector<uint64_t> children;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      append(children, file_.root.member("nodes").at(i).member("children"));
    }
    std::sort(children.begin(), children.end());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (!std::binary_search(children.begin(), children.end(), i)) roots.push_back(i);
    }
    if (roots.empty()) refuse({}, "the nodes form a cycle: each has a parent");
    return roots;
  }

  void adopt_all_meshes() {
    nodes_.resize(file_.root.member("meshes").size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      set_shape(nodes_[i], i, {nullptr, {}});
      adopt(top_, nodes_[i]);
    }
  }

  static void adopt(Node& parent, const Node& child) {
    parent.height = std::max(parent.height, child.height + 1);
    if (child.counts.triangles == 0) return;
    parent.children.push_back(&child);
    parent.counts.add(child.counts);
  }

  void set_shape(Node& node, uint64_t mesh_index, const GltfValue& own_weights) {
    const GltfValue mesh = file_.root.member("meshes").at(mesh_index);
    const GltfValue weights = own_weights ? own_weights : mesh.member("weights");
    const std::pair key(mesh_index, own_weights ? &node - nodes_.data() : -1);
    const GltfShape& shape =
        shapes_.try_emplace(key, file_.input, accessors_, mesh, weights).first->second;
    if (shape.counts().triangles == 0) return;
    node.shape = &shape;
    node.counts.add(shape.counts(), node.instances.count());
  }

  const Node& read_node(uint64_t index, size_t depth) {
    const GltfValue json = file_.root.member("nodes").at(index);
    Node& node = nodes_[index];
    if (node.state == Node::State::kBeingRead) json.refuse("is in a cycle: it is its own ancestor");
    if (depth + node.height - 1 > kMaxNodeDepth) {
      json.refuse(fmt::format("is nested past the depth limit of {}", kMaxNodeDepth),
                  "flatten the scene");
    }
    if (node.state == Node::State::kRead) return node;

    node.state = Node::State::kBeingRead;
    read_own_mesh(node, json);
    const GltfValue children = json.member("children");
    for (size_t i = 0; i < children.size(); ++i) {
      adopt(node, read_node(children.at(i).whole(), depth + 1));
    }
    if (node.counts.triangles > 0) node.transform = transform_of(json);
    node.state = Node::State::kRead;
    return node;
  }

  void read_own_mesh(Node& node, const GltfValue& json) {
    if (!json.member("mesh")) return;
    node.instances = Instances(accessors_, json);
    set_shape(node, json.member("mesh").whole(), json.member("weights"));
    if (json.member("skin")) {
      file_.input.warnings.add(
          "skin",
          "read a skinned mesh in its rest pose; to bake a pose, apply it before exporting");
    }
  }

  void place(const Node& node, const Affine& outer, Counts before, TriangleMesh& mesh) const {
    const Affine transform = outer.after(node.transform);
    for (uint64_t i = 0; node.shape != nullptr && i < node.instances.count(); ++i) {
      node.shape->place(file_.input, transform.after(node.instances[i]), before, mesh);
      before.add(node.shape->counts());
    }
    for (const Node* child : node.children) {
      place(*child, transform, before, mesh);
      before.add(child->counts);
    }
  }

  const GltfFile& file_;
  GltfAccessors accessors_;
  // By mesh, and by node for one that has morph weights of its own.
  std::map<std::pair<uint64_t, ptrdiff_t>, GltfShape> shapes_;
  std::vector<Node> nodes_;
  Node top_;
};

}  // namespace

bool looks_like_glb(std::string_view bytes) { return bytes.starts_with("glTF"); }

TriangleMesh read_glb(const Input& input) {
  const Chunks chunks = chunks_of(input);
  const auto json = parse_gltf(input, chunks.json);
  const GltfFile file{input, {json.get(), {}}, chunks.binary};
  const GltfValue required = file.root.member("extensionsRequired");
  for (size_t i = 0; i < required.size(); ++i) check_required_extension(required.at(i).text());
  TriangleMesh mesh = Scene(file).mesh();
  resolve_points(input, mesh, Form::kBinary);
  return mesh;
}

}  // namespace sdfbake::mesh_io
