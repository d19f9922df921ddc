// What the readers' tests share.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "io/mesh/read_mesh.hpp"

namespace sdfbake {

// Each triangle's corners, which does not depend on how points are numbered.
using Soup = std::vector<std::array<Vec3d, 3>>;
// The kinds of warnings.
using Kinds = std::vector<std::string>;

std::ostream& operator<<(std::ostream& out, Vec3d point);

struct Reading {
  Soup soup;
  std::vector<int32_t> faces;  // for every triangle
  Kinds kinds;
  Warnings warnings;
};

Reading reading_of(const std::string& name, std::string_view bytes);
std::string bytes_of(const std::string& path);

// The file is refused for this fault, with a remedy and a message that matches the regular
// expression.
testing::AssertionResult is_refused(const std::string& name, std::string_view bytes,
                                    const std::string& pattern, Fault fault = Fault::kInput,
                                    uint64_t max_memory_bytes = UINT64_MAX);

std::string replaced(std::string_view text, std::string_view from, std::string_view to);

// The triangle that most tests' files hold.
inline const Soup kUnitTriangle = {{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}};

}  // namespace sdfbake
