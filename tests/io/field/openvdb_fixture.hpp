// Loads and saves grids with OpenVDB itself.
#pragma once

#include <openvdb/openvdb.h>

#include <filesystem>

#include "tests/fields.hpp"

namespace sdfbake {

class OpenVdbTest : public FolderTest {
 protected:
  OpenVdbTest() { openvdb::initialize(); }

  static openvdb::GridPtrVec load(const std::filesystem::path& path, bool delayed = false) {
    openvdb::io::File file(path.string());
    file.open(delayed);
    return *file.getGrids();
  }
  static openvdb::FloatGrid::Ptr load_floats(const std::filesystem::path& path,
                                             bool delayed = false) {
    return openvdb::gridPtrCast<openvdb::FloatGrid>(load(path, delayed).at(0));
  }
  std::filesystem::path save(const openvdb::GridPtrVec& grids) const {
    openvdb::io::File((folder_ / "theirs.vdb").string()).write(grids);
    return folder_ / "theirs.vdb";
  }
};

}  // namespace sdfbake
