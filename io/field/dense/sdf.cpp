// SDFGen's text: the dims, the origin and the voxel size on a line each, then a value a line.
#include <fmt/core.h>

#include "core/support/text.hpp"
#include "io/field/dense/dense_read.hpp"
#include "io/field/dense/dense_write.hpp"
#include "io/file/word_reader.hpp"

namespace sdfbake {
namespace {

double estimate_sdf_bytes(const Plan& plan, const Storage& /*storage*/) {
  constexpr double kLineBytes = 12;
  return sample_count(plan.layout.grid) * kLineBytes;
}

void write_sdf(const OutputFile& file, const WriteRequest& request) {
  const Grid& grid = request.field.grid;
  const Index3 dims = grid.dims();
  const Vec3d origin = grid.position(grid.box.low);
  write_dense_text(file,
                   fmt::format("{} {} {}\n{} {} {}\n{}\n", dims.x, dims.y, dims.z, origin.x,
                               origin.y, origin.z, grid.voxel_size),
                   request.field);
}

FileContent read_sdf(const ReadRequest& request) {
  const InputFile& file = request.file;
  WordReader words(file, file.start(3) == kUtf8Mark ? 3 : 0, 1);
  Index3 dims = {};
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    dims[axis] = words.number<int64_t>("SDFGen's number of samples");
    if (dims[axis] < 1) words.fail("a number of samples must be positive");
  }
  for (int axis = 0; axis < 3; ++axis) grid.origin_world[axis] = words.number<double>("the origin");
  grid.voxel_size = words.number<double>("the voxel size");
  grid.box = {{0, 0, 0}, dims - 1};
  check_grid(grid, file);

  if (request.sidecar != nullptr) {
    if (!same_samples(grid, request.sidecar->record.layout.grid)) {
      file.fail("its dims, origin or voxel size differ from its sidecar's");
    }
    // A cut within the last number would leave a shorter number.
    if (!request.sidecar->files.empty() && file.size() < request.sidecar->files[0].bytes &&
        file.text_at(file.size() - 1, 1) != "\n") {
      file.fail("the file is truncated: it ends in the middle of a line");
    }
  }
  const DenseArray array = {.dims = dims,
                            .offset = words.offset(),
                            .encoding = Encoding::kText,
                            .first_line = words.line()};
  return read_dense(file,
                    request.sidecar != nullptr ? request.sidecar->record : foreign_record(grid),
                    [&](const InputFile& /*file*/, Channel /*channel*/) { return array; });
}

}  // namespace

const FormatRow kSdfFormat = {.id = FieldFormat::kSdf,
                              .name = "sdf",
                              .is_dense = true,
                              .has_sidecar = true,
                              .has_half = false,
                              .faces = FacesIn::kNowhere,
                              .check = nullptr,
                              .estimate_bytes = estimate_sdf_bytes,
                              .write = write_sdf,
                              .read_record = nullptr,
                              .read = read_sdf};

}  // namespace sdfbake
