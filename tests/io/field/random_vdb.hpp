// Has OpenVDB write files of every shape that it can, from a seed.
#pragma once

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace sdfbake {

// A transform that is made from a map turns it into the simplest type. One that is read does not.
inline openvdb::math::Transform::Ptr transform_with(const openvdb::math::MapBase& map) {
  std::stringstream bytes;
  openvdb::io::setCurrentVersion(bytes);
  openvdb::writeString(bytes, map.type());
  map.write(bytes);
  const auto transform = std::make_shared<openvdb::math::Transform>();
  transform->read(bytes);
  return transform;
}

class RandomVdb {
 public:
  explicit RandomVdb(uint32_t seed) : random_(seed) {}

  // One to five grids, of which at least one holds floats. `others` are mixed in.
  void write(const std::filesystem::path& path, openvdb::GridPtrVec others = {}) {
    openvdb::GridPtrVec grids = std::move(others);
    grids.push_back(distances());
    for (int more = below(5); more > 0; --more) grids.push_back(any_grid(*grids.back()));
    std::shuffle(grids.begin(), grids.end(), random_);

    const uint32_t compression = below(8);
    if (below(3) == 0) {
      std::ofstream bytes(path, std::ios::binary);
      openvdb::io::Stream stream(bytes);
      stream.setCompression(compression);
      stream.write(grids);
    } else {
      openvdb::io::File file(path.string());
      file.setCompression(compression);
      file.setGridStatsMetadataEnabled(below(2) == 0);
      file.write(grids);
    }
    // The formats since OpenVDB 2 differ in what they may hold, and not in how they hold it.
    std::fstream(path, std::ios::binary | std::ios::in | std::ios::out)
        .seekp(8)
        .put(static_cast<char>(222 + below(3)));
  }

 private:
  using Coord = openvdb::Coord;

  int below(int count) { return static_cast<int>(random_() % count); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  openvdb::GridBase::Ptr distances() {
    const double background = one_of({3.0, 0.3, 0.0});
    const auto value = [&] { return below(50) == 0 ? -0.0 : (below(6000) - 3000) / 1001.0; };
    return described(below(3) == 0 ? filled<openvdb::DoubleGrid>(background, value)
                                   : filled<openvdb::FloatGrid>(background, value));
  }

  openvdb::GridBase::Ptr any_grid(openvdb::GridBase& earlier) {
    const auto number = [&] { return below(1000); };
    switch (below(5)) {
      case 0:
        return described(earlier.copyGrid());  // an instance
      case 1:
        return described(filled<openvdb::Vec3SGrid>(0, number));
      case 2: {
        const openvdb::GridBase::Ptr faces = described(filled<openvdb::Int32Grid>(-1, number));
        faces->setName("closest_face");
        return faces;
      }
      default:
        return distances();
    }
  }

  // Leaves and tiles in several of the root's children, with one to three inactive values each.
  template <class Grid, class Draw>
  openvdb::GridBase::Ptr filled(double background, Draw draw) {
    using Value = typename Grid::ValueType;
    using Number = typename openvdb::VecTraits<Value>::ElementType;
    const auto as_value = [](double number) { return Value(static_cast<Number>(number)); };
    const typename Grid::Ptr grid = Grid::create(as_value(background));
    auto& tree = grid->tree();
    for (int count = below(12); count > 0; --count) {
      const Coord first = {one_of({-4104, -8, 0, 8, 128}), one_of({0, 0, 8, -128}), 8 * below(2)};
      std::vector<double> inactive(1 + below(3));
      for (double& value : inactive)
        value = one_of<double>({background, -background, 1.0 * draw()});
      const int share = one_of({0, 1, 50, 100});
      const auto next = [&] {
        const bool is_on = below(100) < share;
        const double odd_or_not = inactive[below(static_cast<int>(inactive.size()))];
        return std::pair(as_value(is_on ? draw() : odd_or_not), is_on);
      };
      if (const int level = one_of({0, 0, 0, 0, 0, 0, 1, 1, 1, 2}); level > 0) {
        const auto [value, is_on] = next();
        tree.addTile(level, first, value, is_on);
        continue;
      }
      auto* leaf = tree.touchLeaf(first);
      for (openvdb::Index n = 0; n < Grid::TreeType::LeafNodeType::SIZE; ++n) {
        const auto [value, is_on] = next();
        leaf->setValueOnly(n, value);
        leaf->setActiveState(n, is_on);
      }
    }
    if (below(8) == 0) tree.addTile(3, {8192, 0, 0}, as_value(-background), below(2) == 0);
    return grid;
  }

  openvdb::GridBase::Ptr described(const openvdb::GridBase::Ptr& grid) {
    grid->setName(one_of({"", "a", "a b", "surface", "Tree_01", "Tree_float_5_4_3"}));
    grid->insertMeta("class", openvdb::StringMetadata(
                                  one_of({"level set", " Level Set\n", "fog volume", " ", ""})));
    grid->setSaveFloatAsHalf(below(3) == 0);
    grid->setTransform(transform_with(*map()));
    return grid;
  }

  openvdb::math::MapBase::Ptr map() {
    using namespace openvdb::math;
    const openvdb::Vec3d shift(below(100) / 7.0, -2, -0.0);
    const double size = one_of({1.0, 0.1, 0.25});
    // Unequal by less than a float's precision, which still counts as uniform.
    const openvdb::Vec3d sizes(size, size * (1 + 1.5e-7), size);
    openvdb::Mat4d sheared = ScaleTranslateMap(sizes, shift).getAffineMap()->getMat4();
    sheared(0, 1) = size * 1.5e-7;
    return one_of<MapBase::Ptr>(
        {std::make_shared<UniformScaleMap>(size), std::make_shared<ScaleMap>(sizes),
         std::make_shared<UniformScaleTranslateMap>(size, shift),
         std::make_shared<ScaleTranslateMap>(sizes, shift),
         std::make_shared<openvdb::math::AffineMap>(sheared),
         std::make_shared<TranslationMap>(shift), std::make_shared<UnitaryMap>()});
  }

  std::mt19937 random_;
};

}  // namespace sdfbake
