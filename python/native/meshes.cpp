#include "python/native/meshes.hpp"

#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>

#include "core/support/text.hpp"
#include "python/native/arrays.hpp"

namespace sdfbake::python {
namespace {

using Rows = nb::ndarray<nb::ro, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> numbers_of(const Rows& rows) {
  return {static_cast<const T*>(rows.data()), rows.size()};
}

// An index that would change on its way is refused here, and copy_mesh refuses the others.
template <class T>
Buffer<uint32_t> narrowed(std::span<const T> indices, size_t points) {
  Buffer<uint32_t> narrow(indices.size());
  std::atomic<bool> all_fit = true;
  parallel_ranges(indices.size(), 1 << 13, [&](size_t begin, size_t end) {
    const std::span some = indices.subspan(begin, end - begin);
    std::ranges::copy(some, narrow.data() + begin);
    if (!std::ranges::all_of(some, [](T index) { return std::in_range<uint32_t>(index); }))
      all_fit = false;
  });
  for (size_t i = 0; !all_fit && i < indices.size(); ++i) {
    if (std::in_range<uint32_t>(indices[i])) continue;
    throw Error(Fault::kInput, {},
                fmt::format("face {} has the index {}, which is out of range: the mesh has {}",
                            i / 3, indices[i], counted(points, "vertex", "vertices")),
                "count the vertices from 0");
  }
  return narrow;
}

MeshContent copied(const Rows& points, const Rows& triangles) {
  const Buffer<uint32_t> indices = triangles.dtype() == nb::dtype<int32_t>()
                                       ? narrowed(numbers_of<int32_t>(triangles), points.shape(0))
                                       : narrowed(numbers_of<int64_t>(triangles), points.shape(0));
  MeshContent content;
  content.mesh = points.dtype() == nb::dtype<float>()
                     ? copy_mesh(numbers_of<float>(points), indices, content.warnings)
                     : copy_mesh(numbers_of<double>(points), indices, content.warnings);
  return content;
}

}  // namespace

MeshContent mesh_from(const Call& call, nb::handle source) {
  MeshContent content;
  if (nb::isinstance<nb::tuple>(source)) {
    const auto points = nb::cast<Rows>(source[0]), triangles = nb::cast<Rows>(source[1]);
    call.run([&] { content = copied(points, triangles); });
  } else {
    const auto path = nb::cast<std::filesystem::path>(source);
    const auto options = call.options<ReadOptions>();
    call.run(
        [&] { content = Handles::take(read_mesh(path, options, call.context(), call.control())); });
  }
  return content;
}

void bind_meshes(nb::module_& module) {
  module.def("read_mesh", [](const Call& call, nb::handle path) {
    MeshContent content = mesh_from(call, path);
    return nb::make_tuple(Array::of<double>(std::move(content.mesh.points)).to_python(),
                          Array::of<uint32_t>(std::move(content.mesh.triangles)).to_python(),
                          warning_texts(content.warnings.all(), content.name));
  });
}

}  // namespace sdfbake::python
