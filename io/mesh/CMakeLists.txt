find_package(tinyobjloader CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_library(sdfbake_mesh_io STATIC
  assemble.cpp
  encoding.cpp
  glb.cpp
  gltf_accessor.cpp
  gltf_json.cpp
  gltf_shape.cpp
  input.cpp
  load_file.cpp
  numbers.cpp
  obj.cpp
  ply.cpp
  ply_header.cpp
  read_mesh.cpp
  stl.cpp
  text.cpp
  wrong_file.cpp
)
target_link_libraries(sdfbake_mesh_io
  PUBLIC sdfbake_core
  PRIVATE tinyobjloader::tinyobjloader_double FastFloat::fast_float nlohmann_json::nlohmann_json)
