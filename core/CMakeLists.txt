add_library(sdfbake_core STATIC
  cpu/clustered.cpp
  cpu/cpu_backend.cpp
  cpu/host_answerer.cpp
  cpu/kernels.cpp
  cpu/portable_signs.cpp
  cpu/reference.cpp
  field/check.cpp
  field/diff.cpp
  field/field.cpp
  field/field_builder.cpp
  field/field_hash.cpp
  field/half.cpp
  field/minimum.cpp
  mesh/box_tree.cpp
  mesh/cap_series.cpp
  mesh/cap_tree.cpp
  mesh/face_planes.cpp
  mesh/mesh.cpp
  mesh/oriented_fit.cpp
  mesh/oriented_tree.cpp
  mesh/parallel_rays.cpp
  mesh/plain_edges.cpp
  mesh/section.cpp
  mesh/tree_order.cpp
  mesh/triangulate.cpp
  mesh/wide_box_tree.cpp
  mesh/winding_walk.cpp
  os/cgroups.cpp
  os/child_process.cpp
  os/cores.cpp
  os/file.cpp
  os/machine.cpp
  os/memory.cpp
  os/output_file.cpp
  os/process.cpp
  pipeline/compute_field.cpp
  pipeline/job.cpp
  pipeline/layers.cpp
  pipeline/regions.cpp
  plan/estimate.cpp
  plan/plan.cpp
  preview/canvas.cpp
  preview/difference.cpp
  preview/font.cpp
  preview/page.cpp
  preview/preview.cpp
  preview/shade.cpp
  preview/sheet.cpp
  preview/slice.cpp
  query/query_surface.cpp
  remesh/cell_table.cpp
  remesh/level_set.cpp
  remesh/marching_cubes.cpp
  remesh/tiles.cpp
  repair/advice.cpp
  repair/boundary.cpp
  repair/convex_pile.cpp
  repair/crowded.cpp
  repair/cut.cpp
  repair/edges.cpp
  repair/holes.cpp
  repair/mirrored.cpp
  repair/patches.cpp
  repair/probe.cpp
  repair/repair.cpp
  repair/stray_fills.cpp
  repair/twins.cpp
  repair/weld.cpp
  sampling/proposals.cpp
  sampling/random.cpp
  sampling/zero_surface.cpp
  solid/bodies.cpp
  solid/buried.cpp
  solid/cavities.cpp
  solid/closing.cpp
  solid/contour.cpp
  solid/enclosure.cpp
  solid/exposure.cpp
  solid/parts.cpp
  solid/roles.cpp
  solid/sheet_backs.cpp
  solid/solid.cpp
  solid/soup.cpp
  solid/thin.cpp
  solid/union.cpp
  support/buffer.cpp
  support/error.cpp
  support/memory_budget.cpp
  support/parallel.cpp
  support/scope.cpp
  support/spare_pages.cpp
  support/text.cpp
  surface/inspect.cpp
  surface/losses.cpp
  surface/remains.cpp
  surface/search_nodes.cpp
  surface/search_tree.cpp
  surface/surface.cpp
)
find_package(Threads REQUIRED)
target_link_libraries(sdfbake_core PUBLIC fmt::fmt PRIVATE TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})

find_path(BOOST_INCLUDE_DIR boost/container/small_vector.hpp REQUIRED)
target_include_directories(sdfbake_core SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")

# The pictures' font is built in, so that the program needs none where it runs.
find_path(STB_INCLUDE_DIR NAMES stb_truetype.h imstb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_file(SDFBAKE_FONT DejaVuSans.ttf REQUIRED DOC "DejaVu Sans, which is built into the program"
  PATH_SUFFIXES fonts share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF)
target_include_directories(sdfbake_core SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
set_source_files_properties(preview/font.cpp PROPERTIES
  COMPILE_DEFINITIONS SDFBAKE_FONT_FILE="${SDFBAKE_FONT}" OBJECT_DEPENDS "${SDFBAKE_FONT}")

# The hot loops are plain C++ that the compiler has to vectorise.
set(vector_flags -ftree-vectorize)
# Under `omp simd`, clang lets the lanes share an inlined function's local arrays, which gives wrong
# results. So it goes by its own analysis.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(PREPEND vector_flags -fopenmp-simd)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND vector_flags -mprefer-vector-width=512)
endif()
set_source_files_properties(cpu/kernels.cpp PROPERTIES COMPILE_DEFINITIONS "SDFBAKE_OPENMP_SIMD;SDFBAKE_FUSED")
set_source_files_properties(cpu/clustered.cpp cpu/kernels.cpp cpu/portable_signs.cpp
  mesh/oriented_tree.cpp mesh/parallel_rays.cpp mesh/wide_box_tree.cpp mesh/winding_walk.cpp
  repair/holes.cpp repair/probe.cpp surface/search_nodes.cpp
  PROPERTIES COMPILE_OPTIONS "${vector_flags}")

if(SDFBAKE_SANITIZE MATCHES thread)
  set_source_files_properties(support/parallel.cpp PROPERTIES COMPILE_DEFINITIONS SDFBAKE_PLAIN_THREADS)
endif()
