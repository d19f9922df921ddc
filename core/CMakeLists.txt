add_library(sdfbake_core STATIC
  buffer.cpp
  diff.cpp
  error.cpp
  field.cpp
  field_builder.cpp
  field_hash.cpp
  half.cpp
  mesh.cpp
  parallel.cpp
  preview.cpp
  preview_canvas.cpp
  preview_shade.cpp
  triangulate.cpp
)
target_link_libraries(sdfbake_core PUBLIC fmt::fmt PRIVATE TBB::tbb)
