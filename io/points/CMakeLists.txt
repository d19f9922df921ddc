find_package(ZLIB REQUIRED)

add_library(sdfbake_points STATIC
  npz.cpp
  point_table.cpp
  read_points.cpp
  rows.cpp
  table_layout.cpp
  write_answers.cpp
)
target_link_libraries(sdfbake_points
  PUBLIC sdfbake_field_io sdfbake_mesh_parts
  PRIVATE ZLIB::ZLIB)
