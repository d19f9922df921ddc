add_library(sdfbake_core STATIC
  bake.cpp
  box_tree.cpp
  buffer.cpp
  cap_tree.cpp
  cpu/cpu_backend.cpp
  cpu/kernels.cpp
  diff.cpp
  error.cpp
  estimate.cpp
  field.cpp
  field_builder.cpp
  field_hash.cpp
  half.cpp
  inspect.cpp
  mesh.cpp
  parallel.cpp
  pipeline/assemble.cpp
  pipeline/job.cpp
  plan.cpp
  preview/canvas.cpp
  preview/difference.cpp
  preview/preview.cpp
  preview/shade.cpp
  preview/sheet.cpp
  preview/slice.cpp
  reference.cpp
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
  surface.cpp
  text.cpp
  triangulate.cpp
)
target_link_libraries(sdfbake_core PUBLIC fmt::fmt PRIVATE TBB::tbb)

# The hot loops are plain C++ that the compiler has to vectorise.
set(vector_flags -fopenmp-simd -ftree-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND vector_flags -mprefer-vector-width=512)
endif()
set_source_files_properties(cpu/kernels.cpp PROPERTIES COMPILE_OPTIONS "${vector_flags}")

if(SDFBAKE_SANITIZE MATCHES thread)
  set_source_files_properties(parallel.cpp PROPERTIES COMPILE_DEFINITIONS SDFBAKE_PLAIN_THREADS)
endif()
