add_library(sdfbake_core STATIC
  cpu/cpu_backend.cpp
  cpu/kernels.cpp
  cpu/reference.cpp
  field/diff.cpp
  field/field.cpp
  field/field_builder.cpp
  field/field_hash.cpp
  field/half.cpp
  mesh/box_tree.cpp
  mesh/cap_tree.cpp
  mesh/mesh.cpp
  mesh/triangulate.cpp
  pipeline/compute_field.cpp
  pipeline/job.cpp
  pipeline/regions.cpp
  plan/estimate.cpp
  plan/plan.cpp
  preview/canvas.cpp
  preview/difference.cpp
  preview/page.cpp
  preview/preview.cpp
  preview/shade.cpp
  preview/slice.cpp
  repair/advice.cpp
  repair/boundary.cpp
  repair/cut.cpp
  repair/edges.cpp
  repair/exposed.cpp
  repair/holes.cpp
  repair/mirrored.cpp
  repair/patches.cpp
  repair/probe.cpp
  repair/repair.cpp
  repair/twins.cpp
  repair/weld.cpp
  support/buffer.cpp
  support/error.cpp
  support/parallel.cpp
  support/text.cpp
  surface/inspect.cpp
  surface/surface.cpp
)
target_link_libraries(sdfbake_core PUBLIC fmt::fmt PRIVATE TBB::tbb)

# The hot loops are plain C++ that the compiler has to vectorise.
set(vector_flags -fopenmp-simd -ftree-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND vector_flags -mprefer-vector-width=512)
endif()
set_source_files_properties(cpu/kernels.cpp PROPERTIES COMPILE_OPTIONS "${vector_flags}")

if(SDFBAKE_SANITIZE MATCHES thread)
  set_source_files_properties(support/parallel.cpp PROPERTIES COMPILE_DEFINITIONS SDFBAKE_PLAIN_THREADS)
endif()
